import {
  Client,
  ProtocolError,
  SdkHttpError,
  StreamableHTTPClientTransport,
} from "@modelcontextprotocol/client";
import type { DiscoverResult, Tool } from "@modelcontextprotocol/client";
import type { Call } from "../../mask/call.ts";
import { MaskError } from "../../mask/errors.ts";
import { holdsRounded } from "../../util/json.ts";
import { isRecord } from "../../schema/json-schema.ts";
import { excerpt, redactText } from "../../mask/redact.ts";
import { textOf } from "../../mask/result.ts";
import type { ToolResult } from "../../mask/result.ts";
import { parseUrl, readValue } from "../connection.ts";
import { statusPrompt } from "../status.ts";
import type { McpUpstream } from "./options.ts";
import { openWire } from "./wire.ts";

/** One operation's stay at an upstream. */
export interface Visit {
  server: McpUpstream;
  call: Call;
  signal: AbortSignal;
  timeoutMs: number;
}

/** All that a later request needs to call the upstream with no handshake. */
export interface Attachment {
  discover?: DiscoverResult;
  sessionId?: string;
  protocolVersion?: string;
}

export interface Link {
  readonly attachment: Attachment;
  /** Told when the upstream turns down the connection itself. */
  onBroken?: () => void;
  callTool(tool: string, args: unknown): Promise<ToolResult>;
  listTools(): Promise<Tool[]>;
  /** With `end`, the upstream's session is ended too. */
  close(end?: boolean): void;
}

const MAX_ERROR_TEXT = 4000;

export async function openLink(visit: Visit, known?: Attachment): Promise<Link> {
  const { server, call, signal, timeoutMs: timeout } = visit;
  const { name, url, lock } = server.options;
  const wire = openWire(visit);
  const transport = new StreamableHTTPClientTransport(parseUrl(readValue(url, call)!, name), {
    fetch: wire.fetch,
    // Any session id, even an empty one, makes the client skip the 2025-era handshake.
    sessionId: known && !known.discover ? (known.sessionId ?? "") : undefined,
    protocolVersion: known?.protocolVersion,
  });
  const client = new Client(
    { name: "toolmask", version: "1.0.0" },
    { versionNegotiation: { mode: "auto" } },
  );
  // Each client counts from 0, so overlapping calls in one session would get each other's results.
  Object.assign(client, { _requestMessageId: Math.floor(Math.random() * 2 ** 31) });

  // A stream that closes with no answer would leave its call waiting for the timeout.
  let [waiting, streams] = [0, 0];
  const onRequestStreamEnd = (): void => {
    streams--;
    setTimeout(() => waiting > streams && wire.breakOff("the stream ended with no answer"));
  };
  const send = transport.send.bind(transport);
  transport.send = (message, options) => {
    if (!("method" in message) || message.method !== "tools/call") return send(message, options);
    streams++;
    return send(message, { ...options, onRequestStreamEnd });
  };

  const attempt = <Result>(work: Promise<Result>): Promise<Result> =>
    Promise.race([work, wire.broken]).catch((error: unknown) => {
      if (error instanceof SdkHttpError) link.onBroken?.();
      throw failure(name, wire.failure ?? error);
    });

  const link: Link = {
    attachment: { ...known },
    async callTool(tool, args) {
      const onprogress =
        call.progress &&
        ((step: { progress: number; total?: number; message?: string }): void => {
          const message = step.message && redactText(step.message, call.secrets);
          call.progress!({ progress: step.progress, total: step.total, message });
        });
      // With the pinned definition the client looks nothing up; the mask checks the output.
      const toolDefinition = { name: tool, inputSchema: lock.tools[tool]!.inputSchema } as Tool;
      const params = { name: tool, arguments: args as Record<string, unknown> };
      waiting++;
      const answer = client.callTool(params, {
        signal,
        timeout: timeout * 2,
        onprogress,
        toolDefinition,
      });
      const result = await attempt(answer).finally(() => waiting--);
      return checked(`${name} ${tool}`, result as ToolResult, call);
    },
    listTools: async () => (await attempt(client.listTools(undefined, { signal, timeout }))).tools,
    close(end) {
      // Closing is costly, and after plain replies there is nothing to release.
      if (!end && !signal.aborted && !wire.streamed) return;
      const closing = async (): Promise<void> => {
        if (signal.aborted) await wire.flush();
        if (end) await transport.terminateSession();
      };
      const closed = closing()
        .finally(() => client.close())
        .catch(() => {});
      if (end || signal.aborted) call.waitUntil?.(closed);
    },
  };

  const prior = known?.discover && { kind: "modern" as const, discover: known.discover };
  try {
    await attempt(client.connect(transport, { prior, signal, timeout }));
  } catch (error) {
    link.close();
    (error as MaskError).facts.uncertain = false;
    throw error;
  }
  if (known) return link;
  const { sessionId, protocolVersion } = transport;
  Object.assign(link.attachment, {
    discover: client.getDiscoverResult(),
    sessionId,
    protocolVersion,
  });
  return link;
}

function checked(name: string, result: ToolResult, call: Call): ToolResult {
  const { content, structuredContent, _meta } = result;
  if (result.isError) {
    const reason = excerpt(content.map(textOf).join("\n").trim(), call.secrets, MAX_ERROR_TEXT);
    throw new MaskError("rejected", { reason }, reason || undefined);
  }
  if (holdsRounded(structuredContent)) {
    const detail = `${name} sent an integer beyond 2^53 in structuredContent, which cannot be read exactly.`;
    throw new MaskError("response", { detail, uncertain: true });
  }
  return {
    content,
    ...(isRecord(structuredContent) && { structuredContent }),
    ...(_meta && { _meta }),
  };
}

function failure(name: string, error: unknown): MaskError {
  if (error instanceof MaskError) return error;
  // A parser's message quotes a few characters of the reply, which may be part of a secret.
  const detail = `${name}: ${error instanceof SyntaxError ? "the reply is not JSON" : String(error)}`;
  if (error instanceof ProtocolError) return new MaskError("rejected", { detail });
  if (!(error instanceof SdkHttpError))
    return new MaskError("unreachable", { detail, uncertain: true });
  const { status } = error;
  // A 404 is about the endpoint or the session, and not about anything that the model named.
  return new MaskError(
    "status",
    { detail, status, uncertain: status >= 500 },
    statusPrompt(status === 404 ? 503 : status),
  );
}
