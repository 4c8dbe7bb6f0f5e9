import { execFileSync } from "node:child_process";
import { join } from "node:path";
import type { Page } from "playwright-core";
import { beforeAll } from "vitest";
import { KEYS, useGateway } from "../../registry/setup.ts";
import { keyEntry } from "../../support/clients.ts";
import { usePeople } from "./browser.ts";

/** One browser, the gateway that ships, and one with 1,000 tools. */
export function useBench() {
  beforeAll(() => {
    const cwd = join(import.meta.dirname, "../../..");
    execFileSync(process.execPath, ["bin/build-workbench.js"], { cwd });
  });
  const host = keyEntry("host", "host", ["toolmask:host", "registry:read", "registry:try"]);
  const vars = { TOOLMASK_API_KEYS: [...KEYS, host], TOOLMASK_LOCAL: true };
  return {
    person: usePeople(),
    shipped: useGateway({ only: ["gateway"], vars }),
    large: useGateway({ config: join(import.meta.dirname, "wrangler.toml") }),
  };
}

export type Bench = ReturnType<typeof useBench>;

/** Opens a page of a gateway's workbench, as a new person. */
export const opener =
  (person: Bench["person"], world: Bench["large"]) =>
  (key: string, path = ""): Promise<Page> =>
    person(`${world.base}/registry/#/${path}`, key);
