import { createHash, timingSafeEqual } from "node:crypto";
import { Hono, type Context } from "hono";
import { bodyLimit } from "hono/body-limit";
import { streamSSE } from "hono/streaming";
import * as v from "valibot";
import { isRecord } from "../../shared/tooling.ts";
import { explain } from "../explain.ts";
import type { Answer, Params } from "./messages.ts";
import type { Session, Sessions, SessionsOptions } from "./sessions.ts";

const MAX_REQUEST_BYTES = 16 * 1024 * 1024;

const Message = v.object({
  jsonrpc: v.literal("2.0"),
  id: v.optional(v.union([v.string(), v.number()])),
  method: v.string(),
  params: v.optional(v.custom<Params>(isRecord)),
});
type Message = v.InferOutput<typeof Message>;

function refuse(status: number, message: string, headers?: HeadersInit): Response {
  const error = { code: -32000, message };
  return Response.json({ jsonrpc: "2.0", id: null, error }, { status, headers });
}

function digest(text: string): Buffer {
  return createHash("sha256").update(text).digest();
}

async function relay(c: Context, session: Session, message: Message): Promise<Response> {
  const { id, method, params } = message;
  const cancelled = new AbortController();
  // Without a stream to resume, the answer to a caller that has left is of no use.
  const signal = AbortSignal.any([cancelled.signal, c.req.raw.signal]);
  const ask = (progress?: (step: Params) => void): Promise<Answer> => {
    session.calls.set(id, cancelled);
    return session.request(method, params, { signal, progress }).finally(() => {
      if (session.calls.get(id) === cancelled) session.calls.delete(id);
    });
  };
  // The cause is in the log, and may quote the server's stderr.
  const ended = "The server ended before it answered.";
  const progressToken = params?._meta?.progressToken;
  if (progressToken === undefined) {
    return ask().then(
      (answer) => Response.json({ jsonrpc: "2.0", id, ...answer }),
      () => refuse(502, ended),
    );
  }
  return streamSSE(c, async (stream) => {
    let written = Promise.resolve();
    const write = (body: object): Promise<void> =>
      (written = written.then(() =>
        stream.writeSSE({ data: JSON.stringify({ jsonrpc: "2.0", ...body }) }),
      ));
    const answer = await ask(
      (step) =>
        void write({ method: "notifications/progress", params: { ...step, progressToken } }),
    ).catch(() => ({ error: { code: -32603, message: ended } }));
    await write({ id, ...answer });
  });
}

/** MCP's 2025-era HTTP transport, in front of stdio servers. */
export function bridgeApp(sessions: Sessions, options: SessionsOptions & { key: string }): Hono {
  const { stateful, maxSessions, log } = options;
  const expected = digest(options.key);
  const app = new Hono();

  const named = (c: Context): Session | Response => {
    const id = c.req.header("mcp-session-id");
    if (!id) return refuse(400, "Send Mcp-Session-Id, which `initialize` gives.");
    return sessions.find(id) ?? refuse(404, "The session is unknown or has ended.");
  };

  app.use(async (c, next) => {
    if (c.req.header("origin") !== undefined) return refuse(403, "Web pages may not call this.");
    const [, key = ""] = /^Bearer +(.*)$/i.exec(c.req.header("authorization") ?? "") ?? [];
    if (timingSafeEqual(digest(key), expected)) return next();
    return refuse(401, "Send the bridge's key as a bearer token.", {
      "www-authenticate": "Bearer",
    });
  });
  const tooLarge = (): Response => refuse(413, `The body is over ${MAX_REQUEST_BYTES} bytes.`);
  app.post("/mcp", bodyLimit({ maxSize: MAX_REQUEST_BYTES, onError: tooLarge }), async (c) => {
    const parsed = v.safeParse(Message, await c.req.json().catch(() => undefined));
    if (!parsed.success)
      return refuse(400, "The body must be one JSON-RPC request or notification.");
    const { id, method, params } = parsed.output;
    // This makes a 2026-era client fall back to `initialize`.
    if (method === "server/discover") return refuse(400, "Send `initialize`.");

    if (method === "initialize" && id !== undefined) {
      const session = await (stateful
        ? sessions.open(params, c.req.raw.signal)
        : sessions.shared());
      if (!session) {
        log(`A session was refused, since all ${maxSessions} are in use.`);
        return refuse(503, `All ${maxSessions} sessions are in use.`, { "retry-after": "30" });
      }
      const headers = stateful ? { "mcp-session-id": session.id } : undefined;
      return Response.json({ jsonrpc: "2.0", id, ...session.greeting }, { headers });
    }
    // Callers of a shared process may use the same ids, so there only hanging up cancels.
    if (!stateful && id === undefined) return c.body(null, 202);
    const session = stateful ? named(c) : await sessions.shared();
    if (session instanceof Response) return session;
    if (id !== undefined) return relay(c, session, parsed.output);
    if (method === "notifications/cancelled") session.calls.get(params?.requestId)?.abort();
    else if (method !== "notifications/initialized") session.notify(method, params);
    return c.body(null, 202);
  });
  if (stateful) {
    app.delete("/mcp", async (c) => {
      const session = named(c);
      if (session instanceof Response) return session;
      await session.close();
      return c.body(null, 200);
    });
  }
  app.all("/mcp", () => refuse(405, "Use POST.", { allow: stateful ? "POST, DELETE" : "POST" }));
  app.notFound(() => refuse(404, "Not found. The MCP endpoint is /mcp."));
  app.onError((error) => {
    log(explain(error));
    return refuse(502, "The server could not be started. The bridge's log has the cause.");
  });
  return app;
}
