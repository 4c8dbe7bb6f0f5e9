import { DatabaseSync } from "node:sqlite";
import { collection, defineMask, serve, systemArg } from "toolmask";
import { usage, UsageObject } from "toolmask/usage";
import * as v from "valibot";
import { expect, onTestFinished, test, vi } from "vitest";
import { DAY_MS, MAX_NAMES, namesIn } from "../../shared/usage/counts.ts";
import { periodOf } from "../../shared/usage/period.ts";
import { buildReport } from "../../shared/usage/report.ts";
import { keyEntry } from "../support/clients.ts";
import { served } from "../support/in-process.ts";
import { masks } from "./fixture/masks.ts";

/** The real object over Node's SQLite, so that a test can set the time and see what is stored. */
function store() {
  const database = new DatabaseSync(":memory:");
  const kept = new Map<string, unknown>();
  const exec = (text: string, ...values: any[]) => {
    const rows = text.includes(";")
      ? (database.exec(text), [])
      : database.prepare(text).all(...values);
    return Object.assign(rows, { toArray: () => rows });
  };
  const storage = {
    sql: { exec },
    kv: {
      get: (key: string) => kept.get(key),
      put: (key: string, value: unknown) => kept.set(key, value),
    },
    getAlarm: async () => kept.get("alarm") ?? null,
    setAlarm: async (at: number) => void kept.set("alarm", at),
  };
  const object = new UsageObject({ storage } as never);
  const fetch = vi.fn((url: string, init: RequestInit) => object.fetch(new Request(url, init)));
  const env = { USAGE: { idFromName: String, get: () => ({ fetch }) } };
  const slot = usage();
  const read = () => slot.read({ env } as never, { since: 0, stepMs: DAY_MS });
  return { object, kept, fetch, env, slot, read };
}

function holdTime(): void {
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout", "Date"] });
  onTestFinished(() => void vi.useRealTimers());
}

test("calls wait for no store, and go to it as one batch that counts once", async () => {
  holdTime();
  const { env, slot, fetch, read } = store();
  const { call } = await served(masks, env, { usage: slot });
  for (let turn = 0; turn < 5; turn++) await call("healthy", { id: "1" });
  expect(fetch).not.toHaveBeenCalled();
  await vi.advanceTimersByTimeAsync(2000);
  expect(fetch).toHaveBeenCalledOnce();
  await fetch(...fetch.mock.calls[0]!);
  expect((await read()).rows.find(({ tool }) => tool === "healthy")!.counts.calls).toBe(5);
});

test("the batch of a cancelled request is not sent again by later reports", async () => {
  holdTime();
  const { env, slot, fetch, read } = store();
  await (await served(masks, env, { usage: slot })).call("healthy", { id: "1" });
  fetch.mockReturnValueOnce(new Promise(() => {}));
  void read();
  // A cancelled request's timers never fire.
  vi.clearAllTimers();
  vi.setSystemTime(Date.now() + DAY_MS);
  await read();
  const sent = fetch.mock.calls.map(([, { body }]) => JSON.parse(body as string).batches.length);
  expect(sent).toEqual([1, 0]);
});

test("a store that is missing fails no call, and the log says so", async () => {
  holdTime();
  const logged = vi.spyOn(console, "error").mockImplementation(() => {});
  onTestFinished(() => logged.mockRestore());
  const { call } = await served(masks, {}, { usage: usage() });
  await call("healthy", { id: "1" });
  await vi.advanceTimersByTimeAsync(2000);
  expect(logged).toHaveBeenCalledWith(
    '{"event":"usage_lost","cause":"The binding USAGE is not set."}',
  );
  expect((await call("healthy", { id: "1" })).data.id).toBe("1");
});

test("made-up names are bounded, and cannot crowd out a frequent one", async () => {
  holdTime();
  const { env, slot, read } = store();
  const { call } = await served(masks, env, { usage: slot });
  for (let turn = 0; turn < 40; turn++) {
    const names = Array.from({ length: 19 }, (_, at) => `made_up_${turn}_${at}`);
    await call(
      "lacks_parts",
      Object.fromEntries([...names, turn < 30 ? "a@b.example" : "team"].map((name) => [name, 1])),
    );
  }
  const { rows, failures } = await read();
  const names = namesIn(rows.find(({ tool }) => tool)!.counts, "argument");
  expect(names).toHaveLength(MAX_NAMES + 1);
  expect(names.slice(0, 2)).toMatchObject([{ name: "(other)" }, { name: "team", count: 10 }]);
  expect(failures).toHaveLength(10);
  expect(JSON.stringify([rows, failures])).not.toContain("a@b");
});

test("counts and failures go after 30 days, and another format is left alone", async () => {
  holdTime();
  const { env, slot, read, object, kept } = store();
  await (await served(masks, env, { usage: slot })).call("healthy", {});
  await read();
  expect(kept.get("alarm")).toBe(Date.now() + DAY_MS);
  vi.setSystemTime(Date.now() + 29 * DAY_MS);
  await object.alarm();
  expect((await read()).failures).toHaveLength(1);
  vi.setSystemTime(Date.now() + 2 * DAY_MS);
  await object.alarm();
  expect(await read()).toEqual({ rows: [], failures: [] });
  kept.set("format", 2);
  await expect(read()).rejects.toThrow("Another release");
});

test("the audit record has the tenant as a hash, and with auditArguments an invalid call's arguments", async () => {
  holdTime();
  const { env, slot } = store();
  const mask = defineMask({
    name: "echo",
    version: "1.0.0",
    description: "Echoes.",
    input: v.object({ count: v.pipe(v.number(), v.maxValue(3)) }),
    output: v.object({}),
    system: { tenant: systemArg({ claim: "tenant" }) },
    uses: {},
  }).run(() => ({}));
  const records: any[] = [];
  const worker = serve({
    masks: [mask],
    usage: slot,
    auditArguments: true,
    audit: (one) => records.push(one),
  });
  const TOOLMASK_API_KEYS = JSON.stringify(
    ["acme", "initech"].map((tenant) => keyEntry(tenant, "bot-" + tenant.length, [], { tenant })),
  );
  for (const key of ["acme", "initech", "acme"]) {
    const request = new Request("http://127.0.0.1/mcp", {
      method: "POST",
      headers: {
        authorization: `Bearer ${key}`,
        accept: "application/json, text/event-stream",
        "content-type": "application/json",
      },
      body: JSON.stringify({
        jsonrpc: "2.0",
        id: 1,
        method: "tools/call",
        params: { name: "echo", arguments: { count: 9 } },
      }),
    });
    await (await worker.fetch(request, { ...env, TOOLMASK_API_KEYS })).text();
  }
  expect(records[0]).toMatchObject({
    invalid: [{ path: "count", rule: "maximum" }],
    arguments: { count: 9 },
  });
  expect(records.map(({ tenant }) => tenant === records[0].tenant)).toEqual([true, false, true]);
  expect(JSON.stringify(records)).not.toContain("acme");
});

test("a column that is always asked for is found, and another tool's `columns` is not kept", async () => {
  holdTime();
  const { env, slot, read } = store();
  const about = { version: "1.0.0", description: "A sheet.", uses: {} };
  const sheet = defineMask({
    ...about,
    name: "sheet",
    input: v.object({ columns: v.optional(v.array(v.string())) }),
    output: v.object({ rows: v.array(v.object({ id: v.string(), owner: v.string() })) }),
  }).run(() => ({ rows: [{ id: "1", owner: "support" }] }));
  const spec = {
    name: "list",
    description: "Lists.",
    rows: "rows",
    columns: { id: "text", owner: "text" },
    show: ["id"],
  };
  const list = collection(sheet, spec as never);
  const { call, logs } = await served([sheet, list], env, { usage: slot });
  for (let turn = 0; turn < 10; turn++) await call("list", { columns: ["id", "owner"] });
  await call("sheet", { columns: ["private"] });
  const stored = await read();
  const { suggestions } = buildReport(stored, [{ agent: "", mask: list }], periodOf()!);
  expect(suggestions.map(({ title }) => title)).toEqual(["Send owner unasked."]);
  expect(JSON.stringify([stored, logs])).not.toContain("private");
});
