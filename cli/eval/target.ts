import { randomUUID } from "node:crypto";
import { ProtocolError, type Client } from "@modelcontextprotocol/client";
import { CONVERSATION_HEADER } from "../../shared/tooling.ts";
import type { EvalTool, Pack } from "../../shared/tooling.ts";
import { connection, TIMEOUT_MS } from "../client.ts";

/** An MCP server whose tools are tested. */
export interface Target {
  url: URL;
  headers?: Record<string, string>;
  /** Changes when the tools do, for resuming. Default: the URL. */
  fingerprint?: string;
  /** A gateway's masks, which it serves only to agents. They are shown and never run. */
  unserved?: EvalTool[];
  /** The tool's own prompt for bad arguments, got without running it. */
  inputPrompt?: (tool: string, input: unknown) => string | undefined;
}

export interface Reply {
  text: string;
  failed: boolean;
  data?: unknown;
}

export interface Link {
  list: () => Promise<{ tools: EvalTool[]; version?: string }>;
  call: (name: string, input: Record<string, unknown>) => Promise<Reply>;
  close: () => Promise<void>;
}

/** Connects on first use. Each link is a conversation of its own, so no trial sees another's state. */
export function link(target: Target, pack: Pack): Link {
  const headers = new Headers({
    ...pack.headers,
    [CONVERSATION_HEADER]: `toolmask-eval-${randomUUID()}`,
  });
  for (const [name, value] of Object.entries(target.headers ?? {})) headers.set(name, value);
  const { url } = target;
  const failure = `The server at ${url.origin}${url.pathname} failed`;
  const { use, close } = connection(url, headers, failure);
  async function call(
    client: Client,
    name: string,
    input: Record<string, unknown>,
  ): Promise<Reply> {
    try {
      const result = await client.callTool({ name, arguments: input }, { timeout: TIMEOUT_MS });
      const text = result.content
        .map((block) => (block.type === "text" ? block.text : `[${block.type}]`))
        .join("\n");
      return { text, failed: result.isError === true, data: result.structuredContent };
    } catch (error) {
      // Some servers answer bad arguments with JSON-RPC's "invalid params".
      if (error instanceof ProtocolError && error.code === -32602)
        return { text: error.message, failed: true };
      throw error;
    }
  }
  return {
    list: () =>
      use(async (client) => ({
        tools: (await client.listTools()).tools as EvalTool[],
        version: client.getServerVersion()?.version,
      })),
    call: (name, input) => use((client) => call(client, name, input)),
    close,
  };
}

export function reword(
  tools: EvalTool[],
  wording: NonNullable<Pack["wordings"]>[string],
): EvalTool[] {
  return structuredClone(tools).map((tool) => {
    const { description = tool.description, arguments: changes = {} } = wording[tool.name] ?? {};
    const { properties = {} } = tool.inputSchema;
    for (const [name, text] of Object.entries(changes))
      properties[name] = { ...properties[name], description: text };
    return { ...tool, description };
  });
}
