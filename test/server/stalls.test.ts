import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { connect, HOST_KEYS } from "../support/clients.ts";
import { startWorkers } from "../support/workers.ts";

const workers = await startWorkers({
  config: join(import.meta.dirname, "stalls/wrangler.toml"),
  vars: { TOOLMASK_API_KEYS: HOST_KEYS },
});
afterAll(() => workers.close());

test.each([
  ["a service binding's headers", "headers"],
  ["a service binding's body", "body"],
  ["a binding that ignores its signal", "object"],
  ["a credential", "credential"],
])("the timeout ends a wait for %s", async (_, at) => {
  const mcp = await connect(workers.url("stalls"));
  expect(await mcp.call("stall", { at }, { timeout: 6000 })).toMatchObject({
    isError: true,
    text: expect.stringContaining("did not answer in time"),
  });
});
