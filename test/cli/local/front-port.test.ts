import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { startWorkers } from "../../support/workers.ts";
import { listen, tempProject } from "../project.ts";

test("a client that gives up cancels the upstream's request", async () => {
  const seen: string[] = [];
  const upstream = await listen((_, response) => {
    seen.push("asked");
    response.on("close", () => seen.push("cancelled"));
  });
  const root = tempProject({
    "wrangler.toml": 'compatibility_date = "2026-12-01"\n[env.a]\nname = "a"\nmain = "a.ts"',
    "a.ts": `import { defineMask, http, serve } from "toolmask";
import * as v from "valibot";
const api = http({ name: "api", baseUrl: "${upstream}", labels: [] });
const wait = defineMask({ name: "wait", version: "1.0.0", description: "Waits.", input: v.object({}),
  output: v.object({}), uses: { get: api.get("/") } }).run(async ({ call }) => (await call.get({}), {}));
export default serve({ masks: [wait], auth: "public" });`,
  });
  const workers = await startWorkers({ config: join(root, "wrangler.toml") });
  onTestFinished(workers.close);

  const client = new AbortController();
  const answer = fetch(workers.url("a"), {
    method: "POST",
    headers: { "content-type": "application/json", accept: "application/json, text/event-stream" },
    body: JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params: { name: "wait" } }),
    signal: client.signal,
  }).catch(() => "gave up");
  await expect.poll(() => seen, { timeout: 10_000 }).toEqual(["asked"]);
  client.abort();
  expect(await answer).toBe("gave up");
  await expect.poll(() => seen, { timeout: 3000 }).toEqual(["asked", "cancelled"]);
});
