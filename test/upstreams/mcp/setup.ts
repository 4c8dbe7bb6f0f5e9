import { join } from "node:path";
import { afterAll, beforeAll, beforeEach } from "vitest";
import { HOST_KEYS, keyEntry } from "../../support/clients.ts";
import { startWorkers } from "../../support/workers.ts";
import type { Workers } from "../../support/workers.ts";
import { startServers } from "./servers.ts";

export function useProxy(vars = {}) {
  const world = {} as {
    servers: Awaited<ReturnType<typeof startServers>>;
    workers: Workers;
    url: string;
  };
  beforeAll(async () => {
    world.servers = await startServers();
    const keys = [
      ...HOST_KEYS,
      ...["one", "two"].map((key) => keyEntry(key, key, [], { tenant: "acme" })),
    ];
    world.workers = await startWorkers({
      config: join(import.meta.dirname, "fixture/wrangler.toml"),
      vars: {
        TOOLMASK_API_KEYS: keys,
        UPSTREAM_KEY: "upstream-key",
        PASSWORD: "correct-horse",
        ...world.servers.vars,
        ...vars,
      },
    });
    world.url = world.workers.url("proxy");
  });
  beforeEach(() => world.servers.reset());
  afterAll(async () => {
    await world.workers.close();
    world.servers.close();
  });
  return world;
}
