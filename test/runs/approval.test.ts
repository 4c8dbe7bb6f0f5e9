import { defineMask, serve } from "toolmask";
import { ask, longRuns } from "toolmask/smart/durable";
import { conversations } from "toolmask/state";
import { expect, test } from "vitest";
import { resume } from "../../shared/runs/resume.ts";
import { desk, tool } from "../policy/desk.ts";
import { base, linkIn, world } from "../state/approval/support.ts";
import { handleIn } from "./support.ts";

test.each([
  ["nothing", undefined, true],
  ["the same ticket", "read_7", true],
  ["another ticket", "read_8", false],
  ["the payroll", "payroll", false],
])("a run's approval, and an answer that comes after reading %s", async (_, later, sent) => {
  const { read, payroll, publish, done } = desk();
  const reads = (id: string) =>
    defineMask({ ...base, name: `read_${id}`, uses: { read } }).run(
      async ({ call }) => (await call.read({ id }), {}),
    );
  const job = defineMask({ ...base, name: "job", long: true, uses: { read, ask, publish } }).run(
    async ({ call }) => {
      await call.read({ id: "9" });
      await call.publish({ id: await call.ask("Which?") });
      return {};
    },
  );
  const options = {
    masks: [reads("7"), reads("8"), tool("payroll", { payroll }), job],
    runs: longRuns({ waitMs: 0 }),
    taint: { mode: "confirm" as const },
  };
  const { connect, page, env } = world(options);
  let id = "";
  const instance = { status: async () => ({ status: "running" }), sendEvent: async () => {} };
  Object.assign(env, {
    RUNS: { create: async (run: { id: string }) => (id = run.id), get: async () => instance },
  });
  const { call, client } = await connect("1.x");
  await call("read_7");
  await page(linkIn((await call("job")).text)).press("approve");
  const run = handleIn((await call("job")).text);

  // The first pass is cut off after the answer, so the second must learn what that changed.
  const kept = new Map<string, unknown>();
  const pass = (cutOff: boolean) => {
    const engine = {
      async do(name: string, _: object, work: () => Promise<any>) {
        if (cutOff && name.startsWith("publish")) throw new Error("Paused.");
        if (!kept.has(name)) kept.set(name, await work());
        return kept.get(name) as any;
      },
      sleep: async () => {},
      async waitForEvent() {
        if (!cutOff) return;
        await client.callTool({ name: "get_run", arguments: { run } });
        if (later) await call(later);
        await client.callTool({ name: "answer_run", arguments: { run, answer: "it" } });
      },
    };
    const { toolmask } = serve({ ...options, state: conversations(), audit() {} });
    return resume(toolmask, env, id, engine, () => {});
  };
  await expect(pass(true)).rejects.toThrow("Paused.");
  await pass(false);
  const { content } = await client.callTool({ name: "get_run", arguments: { run } });
  expect(done.includes("publish it")).toBe(sent);
  expect(content[0].text.includes("job is refused")).toBe(!sent);
});
