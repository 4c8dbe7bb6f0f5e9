import { afterAll, beforeAll } from "vitest";
import { connect, HOST_KEYS } from "../support/clients.ts";
import { startUpstream } from "../support/upstream.ts";
import type { Handler, Upstream } from "../support/upstream.ts";
import { startWorkers } from "../support/workers.ts";
import type { Workers } from "../support/workers.ts";

/** Runs a shipped Worker in workerd around the enclosing suite, with `vars` aimed at a loopback server. */
export function serveShipped(worker: string, vars: (upstreamUrl: string) => object) {
  const running = {} as { upstream: Upstream; workers: Workers };
  beforeAll(async () => {
    running.upstream = await startUpstream();
    running.workers = await startWorkers({
      only: [worker],
      vars: { TOOLMASK_API_KEYS: JSON.stringify(HOST_KEYS), ...vars(running.upstream.url) },
    });
  });
  afterAll(async () => {
    running.upstream.close();
    await running.workers.close();
  });

  /** One call while the upstream answers with `reply`. The result's `seen` is what the upstream got. */
  return async (reply: Handler, tool: string, args: object, version = "2.x", headers = {}) => {
    running.upstream.reply(reply);
    const client = await connect(running.workers.url(worker), version, {
      "x-conversation-id": crypto.randomUUID(),
      ...headers,
    });
    const result = await client.call(tool, args).finally(client.close);
    return { ...result, seen: [...running.upstream.seen] };
  };
}

export const answer =
  (status: number, body: unknown = ""): Handler =>
  (_, response) =>
    response.writeHead(status).end(typeof body === "string" ? body : JSON.stringify(body));
