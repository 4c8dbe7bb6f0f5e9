import { join } from "node:path";
import { afterAll, beforeAll, beforeEach } from "vitest";
import { HOST_KEYS } from "../support/clients.ts";
import { startUpstream } from "../support/upstream.ts";
import type { Upstream } from "../support/upstream.ts";
import { startWorkers } from "../support/workers.ts";
import type { Workers } from "../support/workers.ts";

export const config = join(import.meta.dirname, "fixture/wrangler.toml");
export const SECRETS = { API_TOKEN: "token/with+signs=", API_KEY: "key-0123456789" };

/** Boots the fixture Workers and their upstream for one test file. */
export function useFixture(vars = {}) {
  const world = {} as { api: Upstream; workers: Workers; url: string };
  beforeAll(async () => {
    world.api = await startUpstream();
    world.workers = await startWorkers({
      config,
      vars: { TOOLMASK_API_KEYS: HOST_KEYS, API_URL: world.api.url, ...SECRETS, ...vars },
    });
    world.url = world.workers.url("core");
  });
  beforeEach(() => world.api.reply(() => ({})));
  afterAll(async () => {
    await world.workers.close();
    world.api.close();
  });
  return world;
}
