import { join } from "node:path";
import { ElicitRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { afterAll, beforeAll, beforeEach } from "vitest";
import { connect, HOST_KEY, HOST_KEYS, keyEntry } from "../support/clients.ts";
import { startUpstream } from "../support/upstream.ts";
import type { Upstream } from "../support/upstream.ts";
import { startWorkers } from "../support/workers.ts";
import type { Workers } from "../support/workers.ts";

export const ASKS = { elicitation: { form: {} } };
export const YES = { action: "accept", content: { approve: true } };

export const chat = (id: string = crypto.randomUUID()) => ({
  "x-conversation-id": id,
  "x-tenant-id": "acme",
});
export const as = (key: string) => ({ authorization: `Bearer ${key}` });

/** The text of a refusal, which is a result in the 2025 era and a protocol error after it. */
export const refusal = (call: Promise<{ text: string }>) =>
  call.then(
    ({ text }) => text,
    ({ message }) => message,
  );

/** A client whose user gives `answer` to every question. */
export async function withPerson(
  url: string,
  headers: object,
  answer: object = YES,
  version = "2.x",
) {
  const connected = await connect(url, version, headers, ASKS);
  const asked: string[] = [];
  connected.client.setRequestHandler(
    version === "1.x" ? ElicitRequestSchema : "elicitation/create",
    ({ params }: any) => {
      asked.push(params.message);
      return answer;
    },
  );
  return { ...connected, asked };
}

export function usePolicy(vars = {}) {
  const world = {
    api: undefined as unknown as Upstream,
    workers: undefined as unknown as Workers,
    paths: () => world.api.seen.map(({ url }) => url),
    open: (worker: string, version: string, headers: object = chat()) =>
      connect(world.workers.url(worker), version, headers),
    store: (body: object) =>
      fetch(`${world.workers.origin}/store/`, { method: "POST", body: JSON.stringify(body) }),
    async manage(method: string, headers: object, query = "") {
      const url = `${world.workers.origin}/enforce/conversation${query}`;
      const response = await fetch(url, { method, headers: { ...as(HOST_KEY), ...headers } });
      return { status: response.status, ...(await response.json()) };
    },
  };
  beforeAll(async () => {
    world.api = await startUpstream();
    const keys = [
      ...HOST_KEYS,
      keyEntry("plain", "plain"),
      keyEntry("staff", "staff", ["staff"]),
      keyEntry("boss", "boss", ["staff", "admin", "toolmask:admin"]),
    ];
    world.workers = await startWorkers({
      config: join(import.meta.dirname, "fixture/wrangler.toml"),
      vars: { TOOLMASK_API_KEYS: keys, API_URL: world.api.url, ...vars },
    });
  });
  beforeEach(async () => {
    world.api.reply(() => ({}));
    await world.store({ aheadMs: 0, down: false });
  });
  afterAll(async () => {
    world.api.close();
    await world.workers.close();
  });
  return world;
}
