// toolmask 0.1.0 wrote the fixtures. Users have such data, so they are never written again.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { readContracts } from "../../cli/check/contract-file.ts";
import { lockText, readLock } from "../../cli/pin/lock-file.ts";
import { openBases } from "../../cli/registry/bases.ts";
import { KEYS, startGateway } from "../registry/setup.ts";
import { memoryStore } from "../state/memory.ts";
import { keyEntry } from "../support/clients.ts";
import { call } from "./call.ts";

const folder = join(import.meta.dirname, "fixture");
const text = (name: string) => readFileSync(join(folder, name), "utf8");
const json = (name: string) => JSON.parse(text(name));
const exported = json("export.json");

function opened() {
  const { writtenAt, keys, objects } = json("conversation.json");
  vi.setSystemTime(writtenAt);
  onTestFinished(() => void vi.useRealTimers());
  const store = memoryStore();
  for (const [name, values] of objects) store.stored.set(name, new Map(values));
  return { CONVERSATIONS: store, TOOLMASK_API_KEYS: keys };
}

const REFUSED = {
  isError: true,
  content: [{ text: expect.stringContaining("private data (from choose)") }],
};

test("a conversation keeps its saved values and its taint, which no audience reopens", async () => {
  const env = opened();
  const result = async (name: string) => (await call(name, env)).result;
  expect((await result("recall")).structuredContent).toEqual({ account: "A-1" });
  expect(await result("send")).toMatchObject(REFUSED);
  expect((await result("read_ticket")).isError).toBeUndefined();
  expect(await result("reply")).toMatchObject(REFUSED);
});

test("the threads that shared it stay closed, each until it is reset", async () => {
  const env = opened();
  await call("read_ticket", env, "t2");
  const { result } = await call("reply", env, "t2");
  expect(result).toMatchObject(REFUSED);
  expect(result.content[0].text).toContain("A new chat alone changes nothing.");
  const body = JSON.stringify({ method: "reset", args: [] });
  await env.CONVERSATIONS.get('["app","t2"]').fetch("http://store/", {
    method: "POST",
    body,
  } as never);
  expect((await call("send", env, "t2")).result.isError).toBeUndefined();
  expect((await call("send", env, "t1")).result).toMatchObject(REFUSED);
});

test("a Worker that has not been deployed again shares its taint with those that have", async () => {
  const env = { ...opened(), CONVERSATIONS: memoryStore() };
  const mark = async (labels: string[]) => {
    const body = JSON.stringify({ method: "mark", args: [labels, "choose", []], idleMs: 1000 });
    const object = env.CONVERSATIONS.get('["app","c1"]');
    return (await object.fetch("http://store/", { method: "POST", body } as never)).json();
  };
  await call("read_ticket", env);
  expect((await call("reply", env)).result.isError).toBeUndefined();
  expect(await mark(["private"])).toMatchObject({
    private: "read_ticket",
    untrusted: "read_ticket",
  });
  expect((await call("reply", env)).result).toMatchObject(REFUSED);
});

test("a lock file is read, and written back the same", async () => {
  const lock = await readLock(join(folder, "files.lock.ts"));
  expect(lockText(lock!)).toBe(text("files.lock.ts"));
});

test("contracts are read whole", () => {
  expect(readContracts(folder)).toEqual(json("toolmask.contracts.json").workers);
});

test("pulled.json names the revision that was pulled", () => {
  const remote = { base: "http://127.0.0.1:9471/gateway", local: false };
  const bases = openBases(folder, folder, remote as never);
  expect(bases.get("support")).toEqual([exported.revisions[0].digest]);
});

test("a registry's tables are exported whole, serve their agent and take their export back", async () => {
  const { workers, ok, agent } = await startGateway({
    only: ["gateway"],
    vars: {
      TOOLMASK_API_KEYS: [...KEYS, keyEntry("support-bot", "support-bot", [], { tenant: "acme" })],
    },
  });
  onTestFinished(() => workers.close());
  const database = await workers.miniflare.getD1Database("REGISTRY", "gateway");
  for (const [table, rows] of Object.entries<object[]>(json("tables.json"))) {
    for (const row of rows) {
      const marks = Object.keys(row).map(() => "?");
      const insert = `INSERT OR REPLACE INTO ${table} (${Object.keys(row).join()}) VALUES (${marks.join()})`;
      await database
        .prepare(insert)
        .bind(...Object.values(row))
        .run();
    }
  }
  // The gateway adds its other deployed masks to the versions.
  const whole = { ...exported, versions: expect.arrayContaining(exported.versions) };
  expect(await ok("reader", "GET", "/export")).toEqual(whole);

  const client = await agent("support", "2.x", { authorization: "Bearer support-bot" });
  onTestFinished(() => client.close());
  const result = await client.call("track_order", { order_id: "1001" });
  expect(result.structuredContent).toMatchObject({ carrier: "UPS" });

  await ok("editor", "POST", "/import", exported);
  expect(await ok("reader", "GET", "/export")).toEqual(whole);
});
