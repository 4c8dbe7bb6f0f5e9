import { isRecord } from "../../shared/tooling.ts";
import { explain } from "../explain.ts";
import { post, readMessages } from "./post.ts";

/** Where a message goes. It is asked for each one, since a local runtime may be replaced. */
export type Endpoint = () => Promise<{ url: URL; headers: Record<string, string> }>;

interface Message {
  jsonrpc?: unknown;
  id?: unknown;
  method?: unknown;
  params?: {
    name?: unknown;
    taskId?: unknown;
    requestId?: unknown;
    _meta?: Record<string, unknown>;
  };
  result?: { protocolVersion?: unknown };
  error?: { code: number; message: string };
}

const VERSION_KEY = "io.modelcontextprotocol/protocolVersion";
const PARSE_ERROR = -32700;
const INVALID_REQUEST = -32600;
const SERVER_ERROR = -32000;

function parse(text: string): Message | undefined {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** From 2026-07-28 on, a request over HTTP repeats parts of its body in headers. */
function headersFrom({ method, params }: Message): Record<string, string> {
  const version = params?._meta?.[VERSION_KEY];
  if (typeof version !== "string" || typeof method !== "string") return {};
  const headers = { "mcp-protocol-version": version, "mcp-method": method };
  const name = params?.name ?? params?.taskId;
  if (typeof name !== "string") return headers;
  const encoded = `=?base64?${Buffer.from(name).toString("base64")}?=`;
  return { ...headers, "mcp-name": /^[\w.-]+$/.test(name) ? name : encoded };
}

/**
 * Returns what takes one line from a client to a Worker, and writes the lines that come back. Messages
 * pass as text, so that a long number keeps its digits. Every request gets an answer.
 */
export function relay(
  endpoint: Endpoint,
  write: (line: string) => void,
): (line: string) => Promise<void> {
  const session: Record<string, string> = {};
  const running = new Map<unknown, AbortController>();
  let initialized: Promise<void> = Promise.resolve();

  const refuse = (id: unknown, code: number, message: string): void =>
    write(JSON.stringify({ jsonrpc: "2.0", id, error: { code, message } }));

  async function exchange(line: string, message: Message, signal: AbortSignal): Promise<void> {
    const { url, headers } = await endpoint();
    const starts = message.method === "initialize";
    const all = { ...headers, ...(!starts && session), ...headersFrom(message) };
    const response = await post(url, all, line, signal);
    const sessionId = response.headers["mcp-session-id"];
    if (starts && typeof sessionId === "string") session["mcp-session-id"] = sessionId;
    let answered = response.statusCode === 202;
    let refusal: Message["error"];
    await readMessages(response, (text) => {
      const reply = parse(text);
      if (reply?.jsonrpc !== "2.0") return;
      // A refusal of the whole HTTP request names no id, so the client could not place it.
      if (reply.error && reply.id !== message.id) return void (refusal = reply.error);
      const version = reply.result?.protocolVersion;
      if (starts && typeof version === "string") session["mcp-protocol-version"] = version;
      answered ||= reply.method === undefined;
      write(text.replaceAll(/[\r\n]/g, ""));
    });
    if (!answered) throw new Error(refusal?.message ?? `HTTP ${response.statusCode} had no answer`);
  }

  async function send(line: string, message: Message): Promise<void> {
    const { id, method } = message;
    const isRequest = method !== undefined && id !== undefined;
    const controller = new AbortController();
    if (isRequest) running.set(id, controller);
    try {
      await initialized;
      await exchange(line, message, controller.signal);
    } catch (error) {
      if (controller.signal.aborted) return;
      const cutOff = method === "tools/call" && (error as { code?: string }).code === "ECONNRESET";
      const text = cutOff
        ? "The Worker stopped before it answered. The call may have run, so check before you repeat it."
        : explain(error);
      console.error(`error: ${text}`);
      if (isRequest) refuse(id, SERVER_ERROR, text);
    } finally {
      if (isRequest) running.delete(id);
    }
  }

  return async (line) => {
    if (!line.trim()) return;
    const message = parse(line);
    if (message === undefined) return refuse(null, PARSE_ERROR, "A line is not JSON.");
    if (!isRecord(message)) return refuse(null, INVALID_REQUEST, "Send one JSON object a line.");
    const { method, params }: Message = message;
    if (method === "notifications/cancelled") {
      // Over HTTP, closing its connection cancels a request. Only a session needs to be told too.
      running.get(params?.requestId)?.abort();
      if (!session["mcp-session-id"]) return;
    }
    const sent = send(line, message);
    if (method === "initialize") initialized = sent;
    return sent;
  };
}
