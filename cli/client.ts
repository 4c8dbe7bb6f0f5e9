import { createHash, randomUUID } from "node:crypto";
import {
  Client,
  StreamableHTTPClientTransport,
  type CallToolResult,
  type StreamableHTTPClientTransportOptions,
} from "@modelcontextprotocol/client";
import manifest from "../package.json" with { type: "json" };
import { mcpUrl } from "./arguments.ts";
import { localKey } from "./local/state.ts";

export interface Call {
  worker: string;
  agent?: string;
  tool: string;
  input: Record<string, unknown>;
  headers?: Headers;
}

// Above any upstream's own timeout, which is the one that should speak.
const TIMEOUT_MS = 10 * 60_000;

export async function refusalIn(response: Response): Promise<Error> {
  const body: { error?: { message?: string } } | null = await response.json().catch(() => null);
  return new Error(`HTTP ${response.status}. ${body?.error?.message ?? response.statusText}`);
}

export async function withClient<Result>(
  url: URL,
  headers: Record<string, string>,
  use: (client: Client) => Promise<Result>,
): Promise<Result> {
  const client = new Client(
    { name: "toolmask", version: manifest.version },
    { versionNegotiation: { mode: "auto" } },
  );
  // The SDK drops the body of a refusal, which is where a Worker says what is wrong.
  let refusal: Error | undefined;
  const options: StreamableHTTPClientTransportOptions = {
    // A followed redirect would take the identity headers to another server.
    requestInit: { headers, redirect: "error" },
    async fetch(target, init) {
      const response = await fetch(target, init);
      if (init?.method === "POST")
        refusal = response.ok ? undefined : await refusalIn(response.clone());
      return response;
    },
  };
  try {
    await client.connect(new StreamableHTTPClientTransport(url, options));
    return await use(client);
  } catch (cause) {
    const advice = "authorization" in headers ? "" : " (no key was sent: set TOOLMASK_KEY)";
    throw new Error(`The call to ${url.origin}${url.pathname} failed${advice}`, {
      cause: refusal ?? cause,
    });
  } finally {
    await client.close();
  }
}

function callTool(
  url: URL | string,
  call: Call,
  defaults: Record<string, string>,
): Promise<CallToolResult> {
  const headers = { ...defaults, ...Object.fromEntries(call.headers ?? []) };
  return withClient(mcpUrl(url, call.agent), headers, (client) =>
    client.callTool({ name: call.tool, arguments: call.input }, { timeout: TIMEOUT_MS }),
  );
}

/** Calls with one seed share a session. On a public Worker the id must be unguessable. */
function conversation(seed: string): Record<string, string> {
  const id = createHash("sha256").update(`conversation ${seed}`).digest("hex").slice(0, 32);
  return { "x-conversation-id": `toolmask-call-${id}` };
}

/** The only use of the local key. These go to the local runtime alone. */
export function localHeaders(root: string): Record<string, string> {
  return { ...conversation(localKey(root)), authorization: `Bearer ${localKey(root)}` };
}

export function deployedHeaders(): Record<string, string> {
  const key = process.env.TOOLMASK_KEY?.trim();
  return {
    ...conversation(key ? key + process.cwd() : randomUUID()),
    ...(key && { authorization: `Bearer ${key}` }),
  };
}

export function callLocal(root: string, origin: string, call: Call): Promise<CallToolResult> {
  const url = new URL(`${origin}/${call.worker}/mcp`);
  return callTool(url, call, { ...localHeaders(root), "x-toolmask-raw": "1" });
}

export function callDeployed(url: URL, call: Call): Promise<CallToolResult> {
  return callTool(url, call, deployedHeaders());
}

/** Prints what the model reads, and on stderr its size beside the upstream's. */
export async function printResult(result: CallToolResult, asJson = false): Promise<void> {
  const text = result.content
    .map((block) => (block.type === "text" ? block.text : `[${block.type}]`))
    .join("\n");
  console.log(asJson ? JSON.stringify(result, null, 2) : text);
  const bodies = result._meta?.["toolmask/raw"];
  if (result.isError || !Array.isArray(bodies) || bodies.length === 0) return;
  const { tokens } = await import("./tokens.ts");
  const raw = bodies.reduce((sum: number, body: string) => sum + tokens(body), 0);
  console.error(`tokens (o200k): ${raw} raw, ${tokens(text)} trimmed`);
}
