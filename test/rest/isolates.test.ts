import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { connect, HOST_KEYS } from "../support/clients.ts";
import { startUpstream } from "../support/upstream.ts";
import { startWorkers } from "../support/workers.ts";
import { idIn } from "./support.ts";

test("in workerd, one isolate reads the rest of another's write, and no cached read from before it", async () => {
  const api = await startUpstream();
  onTestFinished(() => api.close());
  const workers = await startWorkers({
    config: join(import.meta.dirname, "fixture/wrangler.toml"),
    vars: { TOOLMASK_API_KEYS: HOST_KEYS, API_URL: api.url },
  });
  onTestFinished(() => workers.close());
  const chat = { "x-conversation-id": "chat" };
  const one = await connect(workers.url("one"), "2.x", chat);
  const two = await connect(workers.url("two"), "1.x", chat);

  api.reply(() => ({ text: "Before" }));
  for (let count = 0; count < 2; count++) expect((await two.call("read")).text).toContain("Before");
  expect(api.seen).toHaveLength(1);
  // More than one value of a Durable Object holds.
  const lines = Array.from({ length: 18_000 }, (_, at) => `Line ${at + 1} `.padEnd(100, "語"));
  api.reply(() => ({ text: lines.join("\n") }));
  const id = idIn((await one.call("write")).text);
  expect((await two.call("read_rest", { id, search: "line 17999 " })).text).toContain(
    lines.slice(-3).join("\n"),
  );
  expect(api.seen.map(({ method }) => method)).toEqual(["POST"]);
  api.reply(() => ({ text: "After" }));
  expect((await two.call("read")).text).toContain("After");
});
