import { randomUUID } from "node:crypto";
import type { ServerResponse } from "node:http";
import { Readable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { Server as Server1 } from "@modelcontextprotocol/sdk/server/index.js";
import { WebStandardStreamableHTTPServerTransport as Transport1 } from "@modelcontextprotocol/sdk/server/webStandardStreamableHttp.js";
import { CallToolRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { createMcpHandler, Server } from "@modelcontextprotocol/server";
import { startUpstream } from "../../support/upstream.ts";
import type { Seen } from "../../support/upstream.ts";

const info = { name: "upstream", version: "1.0.0" };
const options = { capabilities: { tools: {} } };
export const text = (value: unknown) => ({
  content: [{ type: "text", text: typeof value === "string" ? value : JSON.stringify(value) }],
});

/** Lets `startUpstream` serve a fetch handler. */
export function handlerOf(fetch: (request: Request) => Promise<Response>) {
  return async ({ url, method, headers, body }: Seen, response: ServerResponse) => {
    const left = new AbortController();
    response.on("close", () => response.writableEnded || left.abort());
    const init = {
      method,
      headers: headers as never,
      body: body || undefined,
      signal: left.signal,
    };
    const answer = await fetch(new Request(`http://127.0.0.1${url}`, init));
    response.writeHead(answer.status, Object.fromEntries(answer.headers));
    if (answer.body) Readable.fromWeb(answer.body as never).pipe(response);
    else response.end();
  };
}

/** Real SDK servers of each kind, with the tools of fixture/lock.ts. */
export async function startServers() {
  const events: string[] = [];
  /** The answer to a session that it does not know. */
  const unknown = { status: 404, body: "" };
  const sessions = new Map<string, Transport1>();

  const tools = () => {
    let count = 0;
    return async ({ name, arguments: args, _meta }: any, signal: AbortSignal, notify: any) => {
      if (name === "count") return text(++count);
      if (name === "login") {
        events.push("login");
        return args.password === "correct-horse"
          ? text("session-token-1")
          : { ...text(`Wrong: ${args.password}`), isError: true };
      }
      const progressToken = _meta?.progressToken;
      if (progressToken !== undefined) {
        await notify({
          method: "notifications/progress",
          params: { progressToken, progress: 1, message: "half" },
        });
      }
      await sleep(args.waitMs ?? 0, undefined, { signal }).catch(() => events.push("cancelled"));
      return args.result ?? text("done");
    };
  };

  const legacy = async (settings: object) => {
    const [server, run] = [new Server1(info, options), tools()];
    server.setRequestHandler(CallToolRequestSchema, ({ params }, extra) =>
      run(params, extra.signal, extra.sendNotification),
    );
    const transport = new Transport1(settings);
    await server.connect(transport);
    return transport;
  };
  const modern = createMcpHandler(() => {
    const server = new Server(info, options);
    server.setRequestHandler("tools/call", ({ params }, { mcpReq }) =>
      tools()(params, mcpReq.signal, mcpReq.notify),
    );
    return server;
  });
  const inSession = async (request: Request) => {
    const id = request.headers.get("mcp-session-id");
    if (id)
      return (
        (await sessions.get(id)?.handleRequest(request)) ?? new Response(unknown.body, unknown)
      );
    const transport: Transport1 = await legacy({
      sessionIdGenerator: randomUUID,
      onsessioninitialized: (id: string) => sessions.set(id, transport),
      onsessionclosed: (id: string) => sessions.delete(id),
    });
    return transport.handleRequest(request);
  };
  const routes: Record<string, (request: Request) => Promise<Response>> = {
    "/modern": modern.fetch,
    "/json": async (request) => (await legacy({ enableJsonResponse: true })).handleRequest(request),
    "/sse": async (request) => (await legacy({})).handleRequest(request),
    "/sessions": inSession,
  };

  const handler = handlerOf((request) => routes[new URL(request.url).pathname]!(request));
  const upstream = await startUpstream(handler);
  const vars = Object.fromEntries(
    Object.keys(routes).map((path) => [`${path.slice(1).toUpperCase()}_URL`, upstream.url + path]),
  );
  const reset = () => {
    upstream.reply(handler);
    events.length = 0;
    Object.assign(unknown, { status: 404, body: "" });
  };
  return { ...upstream, vars, events, sessions, unknown, reset };
}
