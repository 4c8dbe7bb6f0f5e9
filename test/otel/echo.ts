import type { ServerResponse } from "node:http";
import type { Seen } from "../support/upstream.ts";

const json = (text: string) => JSON.stringify(text).slice(1, -1);
const unicode = (unit: string) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;
const entities: Record<string, string> = { "&": "&amp;", "<": "&lt;", '"': "&quot;", "'": "&#39;" };

/** How servers write a value back. */
export const ENCODINGS: Record<string, (text: string) => string> = {
  raw: (text) => text,
  json,
  jsonAscii: (text) =>
    json(text)
      .replaceAll("/", "\\/")
      .replace(/[^ -~]|[<>&]/g, unicode),
  url: encodeURIComponent,
  urlLower: (text) => encodeURIComponent(text).replace(/%../g, (hex) => hex.toLowerCase()),
  urlKeepingSlashes: (text) => encodeURIComponent(text).replaceAll("%2F", "/"),
  form: (text) => new URLSearchParams({ "": text }).toString().slice(1),
  html: (text) => text.replace(/[&<"']/g, (one) => entities[one]!),
};

type Place = (echo: string, response: ServerResponse) => unknown;
const body = (echo: string) => ({ message: echo, nested: { [echo]: [echo] } });
const inHeader = (echo: string) => (/^[ -~]*$/.test(echo) ? echo : encodeURIComponent(echo));

export const HTTP_PLACES: Record<string, Place> = {
  success: body,
  text: (echo, response) => response.end(echo),
  notOk: (echo) => ({ ok: false, error: echo, ...body(echo) }),
  readable: (echo, response) => response.writeHead(400).end(JSON.stringify(body(echo))),
  crash: (echo, response) => response.writeHead(500).end(echo),
  header: (echo, response) => response.writeHead(200, { "x-echo": inHeader(echo) }).end("{}"),
  redirect: (echo, response) =>
    response.writeHead(302, { location: `?from=${encodeURIComponent(echo)}` }).end(),
};

/** The credential as it came, and as the server has decoded it. */
export function credentialsIn({ url, headers }: Seen) {
  const { pathname, searchParams } = new URL(url, "http://127.0.0.1");
  const [scheme, token = ""] = (headers.authorization ?? "").split(/ (.*)/);
  const decoded = scheme === "Basic" ? Buffer.from(token, "base64").toString() : "";
  const parts = [decodeURIComponent(pathname.slice(1)), searchParams.get("key"), url.slice(1)];
  return [token, decoded, headers["x-key"], ...parts].filter(Boolean).join(" ");
}

const text = (echo: string) => ({ content: [{ type: "text", text: echo }] });
const event = (message: object) => `data: ${JSON.stringify({ jsonrpc: "2.0", ...message })}\n\n`;

export const MCP_PLACES = ["result", "isError", "error", "status", "notJson", "login"] as const;

/** A 2025-era MCP server, written out so that it can also answer badly. */
export function answerMcp(
  request: Seen,
  response: ServerResponse,
  place: (typeof MCP_PLACES)[number],
  echo: string,
  { sessionToken, pauseMs }: { sessionToken: string; pauseMs: number },
) {
  const { id, method, params } = JSON.parse(request.body || "{}");
  const answer = (fields: object) => ({ jsonrpc: "2.0", id, ...fields });
  if (method === "initialize") {
    const serverInfo = { name: "echo", version: "1" };
    return answer({
      result: { protocolVersion: "2025-11-25", capabilities: { tools: {} }, serverInfo },
    });
  }
  if (method !== "tools/call") return response.writeHead(id === undefined ? 202 : 400).end();
  if (params.name === "login" && place !== "login") return answer({ result: text(sessionToken) });
  if (place === "status") return response.writeHead(403).end(echo);
  if (place === "notJson")
    return response.writeHead(200, { "content-type": "application/json" }).end(echo);
  if (place === "error") return answer({ error: { code: -32000, message: echo } });
  const result = { ...text(echo), structuredContent: body(echo), _meta: { echo } };
  const progress = { progressToken: params._meta?.progressToken ?? 0, progress: 1, message: echo };
  response.writeHead(200, { "content-type": "text/event-stream" });
  response.write(event({ method: "notifications/progress", params: progress }));
  // The client drops progress that arrives together with the result.
  const last = event({ id, result: { ...result, isError: place !== "result" } });
  setTimeout(() => response.end(last), pauseMs);
  return response;
}
