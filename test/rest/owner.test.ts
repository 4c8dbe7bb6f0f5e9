import { defineMask, fn, readRest, secret, systemArg } from "toolmask";
import type { Label } from "toolmask";
import { conversations } from "toolmask/state";
import * as v from "valibot";
import { afterEach, describe, expect, test, vi } from "vitest";
import { memoryStore } from "../state/memory.ts";
import { keyed } from "../support/keyed.ts";
import { idIn, readParts } from "./support.ts";

const GONE = /^There is no such rest/;
const TOKEN = "token-that-must-not-be-kept";
const tenant = systemArg({ header: "x-tenant-id", schema: v.optional(v.string()) });

afterEach(() => vi.useRealTimers());

function world(stores: boolean, labels: Label[] = []) {
  const upstream = { runs: 0, word: "Row", rows: 100 };
  const maskOf = (effect: "read" | "write", name: string = effect, own = labels) => {
    const operation = fn({
      name,
      effect,
      labels: own,
      env: { token: secret("TOKEN") },
      run: (_: object, { env }) => {
        upstream.runs++;
        const title = (id: number) => `${upstream.word} ${id} ${env.token}`;
        return Array.from({ length: upstream.rows }, (_, id) => ({
          title: title(id),
          hidden: "salary",
        }));
      },
    });
    return defineMask({
      name,
      version: "1.0.0",
      description: "Lists.",
      input: v.object({ query: v.optional(v.string()) }),
      output: v.object({ rows: v.array(v.object({ title: v.string() })) }),
      system: { tenant },
      scopes: ["files"],
      uses: { operation },
    }).run(async ({ call }) => ({ rows: await call.operation() }));
  };
  const store = memoryStore();
  const masks = [maskOf("read"), maskOf("write"), maskOf("write", "send", ["egress"])];
  const state = stores ? conversations() : undefined;
  const isolate = (name?: string) =>
    keyed({ name, masks, state, rest: readRest(), budget: 1200 }, { TOKEN, CONVERSATIONS: store });
  return { ...isolate(), isolate, upstream, store };
}

describe.each([true, false])("with a store: %s", (stores) => {
  test("only the caller, in its chat, with its identity and its scopes, reads the rest", async () => {
    const { call, isolate } = world(stores);
    const own = { "x-conversation-id": "one", "x-tenant-id": "acme" };
    const id = idIn((await call("read", { query: "é" }, "host", own)).text);
    const read = async (key: string, headers: object, worker = isolate()) =>
      (await worker.call("read_rest", { id }, key, headers)).text;
    expect(await read("host", own)).toContain("Part 1 of");
    expect(await read("host", { ...own, "x-tenant-id": "other" })).toMatch(GONE);
    expect(await read("host", { ...own, "x-conversation-id": "two" })).toMatch(GONE);
    expect(await read("host", own, isolate("another agent"))).toMatch(GONE);

    const adas = { id: idIn((await call("read")).text) };
    expect((await call("read_rest", adas)).text).toContain("Part 1 of");
    expect((await call("read_rest", adas, "bob")).text).toMatch(GONE);
    expect((await call("read_rest", adas, "ada-reduced")).text).toMatch(GONE);
    expect((await call("read_rest", adas, "ada", { "mcp-session-id": "s" })).text).toMatch(GONE);
    for (const made of ["", "abc", "a.b", "%.%"])
      expect((await call("read_rest", { id: made })).text).toMatch(GONE);
  });

  test("the rest is trimmed and redacted", async () => {
    const { call, store } = world(stores);
    const parts = JSON.stringify(await readParts(call, idIn((await call("read")).text)!));
    expect(parts).toContain("Row 99 [redacted]");
    expect(parts + store.text()).not.toMatch(/salary|must-not/);
  });
});

test("the rest of a write is read with no write repeated", async () => {
  const { call, upstream } = world(true);
  const parts = await readParts(call, idIn((await call("write")).text)!);
  expect(parts.at(-1)!.text).toContain("Row 99");
  expect(upstream.runs).toBe(1);
});

test("without a store, a write and a read with long arguments are offered no rest", async () => {
  const { call } = world(false);
  for (const result of [await call("write"), await call("read", { query: "x".repeat(700) })])
    expect(result.data.note).toMatch(/^Cut to fit: .* To get the rest, ask for less at a time\.$/);
});

test("without a store, a result that has changed says so", async () => {
  const { call, upstream } = world(false);
  const id = idIn((await call("read")).text);
  expect((await call("read_rest", { id })).text).not.toContain("has changed");
  upstream.word = "New";
  expect((await call("read_rest", { id })).text).toContain(
    "The result has changed since it was cut",
  );
  upstream.rows = 1;
  expect((await call("read_rest", { id })).text).toBe(
    "The result has changed, and has no rest now. Call read again.",
  );
});

test("a result that is not cut costs no storage call, and a store that fails costs no call", async () => {
  const { call, store, upstream, records } = world(true);
  const fail = (store.fail = vi.fn<() => void>(() => {
    throw new Error("The store is down.");
  }));
  upstream.rows = 1;
  expect((await call("read")).data.rows).toHaveLength(1);
  expect(fail).not.toHaveBeenCalled();

  upstream.rows = 100;
  expect((await call("write")).data.note).toContain("ask for less");
  expect(records.at(-1)).toMatchObject({
    outcome: "ok",
    detail: expect.stringContaining("not kept"),
  });
  const parts = await readParts(call, idIn((await call("read")).text)!);
  expect(parts.at(-1)!.text).toContain("Row 99");
});

test("reading the rest records the labels of the first read", async () => {
  const { call, store } = world(true, ["private", "untrusted"]);
  const id = idIn((await call("read")).text);
  for (const values of store.stored.values()) values.delete("record:taint");
  expect((await call("send")).isError).toBeFalsy();
  expect((await call("read_rest", { id })).text).toContain("From now on send is refused");
  expect((await call("send")).text).toContain("private data (from read)");
});

test("a rest is erased after half an hour, or to make room for the twenty after it", async () => {
  vi.useFakeTimers({ toFake: ["Date"] });
  const { call, store } = world(true);
  const ids = [];
  for (let count = 0; count < 21; count++) ids.push(idIn((await call("read")).text));
  expect((await call("read_rest", { id: ids[0] })).text).toMatch(GONE);
  expect((await call("read_rest", { id: ids[1] })).text).toContain("Part 1 of");
  expect(store.text().match(/Row 99/g)).toHaveLength(20);
  vi.advanceTimersByTime(1_800_000);
  expect((await call("read_rest", { id: ids[20] })).text).toMatch(GONE);
  for (const object of store.objects.values()) await object.alarm();
  expect(store.text()).not.toContain("rest:");
});

test("a rest in a later format is not read", async () => {
  const { call, store } = world(true);
  const id = idIn((await call("read")).text);
  for (const values of store.stored.values())
    for (const [key, value] of values)
      if (typeof value === "string") values.set(key, value.replace('"format":1', '"format":2'));
  expect((await call("read_rest", { id })).text).toMatch(GONE);
});
