import { afterAll, beforeAll } from "vitest";
import { connect, HOST_KEYS, keyEntry } from "../support/clients.ts";
import { startWorkers } from "../support/workers.ts";
import type { Workers, WorkersOptions } from "../support/workers.ts";

const rights = (...names: string[]) => names.map((name) => `registry:${name}`);

/** Each key is its caller's name. */
export const KEYS = [
  ...HOST_KEYS,
  keyEntry("reader", "reader", rights("read")),
  keyEntry("editor", "editor", rights("read", "edit", "try"), { tenant: "acme" }),
  keyEntry("approver", "approver", rights("read", "approve")),
  keyEntry("both", "both", rights("read", "edit", "approve")),
  keyEntry("bot", "bot", ["bots"], { tenant: "acme" }),
];

export async function startGateway(options: WorkersOptions = { only: ["gateway"] }) {
  const workers: Workers = await startWorkers({
    ...options,
    vars: { TOOLMASK_API_KEYS: KEYS, ...options.vars },
  });
  const base = `${workers.origin}/gateway`;
  const api = async (key: string, method: string, path: string, body?: unknown) => {
    const init = {
      method,
      headers: { authorization: `Bearer ${key}` },
      body: JSON.stringify(body),
    };
    const response = await fetch(`${base}/registry/api${path}`, init);
    return { status: response.status, body: await response.json() };
  };
  const ok = async (...args: Parameters<typeof api>) => {
    const { status, body } = await api(...args);
    if (status !== 200) throw new Error(`${status} ${JSON.stringify(body)}`);
    return body;
  };
  const live = async (agent: string) =>
    (await ok("reader", "GET", `/agents/${agent}`)).find(({ status }: any) => status === "live")
      ?.number ?? 0;
  const propose = async (agent: string, toolset: object) =>
    ok("editor", "POST", `/agents/${agent}`, {
      toolset: { callers: ["bot", "test-host"], ...toolset },
      parent: await live(agent),
    });
  return {
    workers,
    base,
    api,
    ok,
    live,
    propose,
    narrow: (ref: string, spec: object, base = "order_details@1.0.0") =>
      ok("editor", "PUT", `/versions/${ref}`, { definition: { kind: "narrow", base, spec } }),
    /** Proposes a toolset and, if it waits, approves it. */
    async publish(agent: string, toolset: object) {
      const revision = await propose(agent, toolset);
      if (revision.status === "live") return revision;
      return ok("approver", "POST", `/agents/${agent}/${revision.number}/approve`, {
        digest: revision.digest,
      });
    },
    agent: (name: string, version = "2.x", headers = {}) =>
      connect(`${base}/agents/${name}/mcp`, version, { authorization: "Bearer bot", ...headers }),
  };
}

export function useGateway(options?: WorkersOptions) {
  const world = {} as Awaited<ReturnType<typeof startGateway>>;
  beforeAll(async () => void Object.assign(world, await startGateway(options)));
  afterAll(() => world.workers.close());
  return world;
}
