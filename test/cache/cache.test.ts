import {
  binding,
  cacheFor,
  collection,
  defineMask,
  fail,
  fn,
  http,
  narrow,
  open,
  secret,
  serve,
  storedCredential,
  systemArg,
} from "toolmask";
import type { Mask, Operation } from "toolmask";
import { conversations } from "toolmask/state";
import * as v from "valibot";
import { afterEach, expect, test, vi } from "vitest";
import { memoryStore } from "../state/memory.ts";
import { block, pinned } from "../support/in-process.ts";
import { keyed } from "../support/keyed.ts";

const cache = cacheFor(60_000);
const tenant = systemArg({ header: "x-tenant-id" });

afterEach(() => vi.useRealTimers());

function over(name: string, operation: Operation<any, any>, after = (answer: any) => answer): Mask {
  return defineMask({
    name,
    version: "1.0.0",
    description: "Calls one operation.",
    input: v.object({ with: v.optional(v.any(), {}) }),
    output: v.object({ answer: open(v.unknown()) }),
    uses: { operation },
  }).run(async ({ input, call }) => ({ answer: after(await call.operation(input.with)) }));
}

function reader(run: (input: any, context: any) => unknown, options: object = {}) {
  const spy = vi.fn<typeof run>(run);
  return {
    spy,
    operation: fn({ name: "read", effect: "read", labels: [], cache, run: spy, ...options }),
  };
}

test("an answer is used again for the same input, until its time is up", async () => {
  vi.useFakeTimers({ toFake: ["Date"] });
  const { spy, operation } = reader(({ id }) => ({ id, at: new Date() }));
  const { call, records } = keyed({ masks: [over("read", operation)] });
  const first = await call("read", { with: { id: 1 } });
  vi.advanceTimersByTime(59_000);
  expect((await call("read", { with: { id: 1 } }, "bob")).data).toEqual(first.data);
  expect(records.at(-1)).toMatchObject({ caller: "bob", operations: 1, cached: 1 });
  expect((await call("read", { with: { id: "1" } })).data.answer.id).toBe("1");
  vi.advanceTimersByTime(1000);
  expect((await call("read", { with: { id: 1 } })).data).not.toEqual(first.data);
  expect(spy).toHaveBeenCalledTimes(3);
});

test("the key holds system arguments and secrets, and a hit is redacted", async () => {
  const { spy, operation } = reader((_, { system, env }) => `${system.tenant} ${env.token}`, {
    system: { tenant },
    env: { token: secret("TOKEN") },
  });
  const env = { TOKEN: "first-token" };
  const { call } = keyed({ masks: [over("read", operation)] }, env);
  const read = async (name: string) =>
    (await call("read", {}, "host", { "x-tenant-id": name })).data.answer;
  expect([await read("a"), await read("b"), await read("a")]).toEqual([
    "a [redacted]",
    "b [redacted]",
    "a [redacted]",
  ]);
  expect(spy).toHaveBeenCalledTimes(2);
  env.TOKEN = "second-token";
  await read("a");
  expect(spy).toHaveBeenCalledTimes(3);
});

function api(options: object, reply: (url: URL, headers: any) => unknown) {
  const fetch = vi.fn<(url: string, init: RequestInit) => Promise<Response>>(async (url, init) =>
    Response.json(reply(new URL(url), init.headers)),
  );
  const upstream = http({
    name: "api",
    baseUrl: "http://127.0.0.1",
    labels: [],
    binding: binding("API"),
    ...options,
  });
  return { upstream, fetch, env: { API: { fetch } } };
}

test("a stored credential that is replaced or withdrawn opens no kept answer", async () => {
  const vault = new Map([["acme", "first-token"]]);
  const auth = storedCredential({ by: tenant, store: binding<any>("VAULT"), cacheMs: 0 });
  const { upstream, fetch, env } = api({ auth }, (_, headers) => headers.authorization.length);
  const masks = [over("read", upstream.get("/me", { response: v.number(), cache }))];
  const { call } = keyed(
    { masks },
    { ...env, VAULT: { get: async (key: string) => vault.get(key) } },
  );
  const read = async () => (await call("read", {}, "host", { "x-tenant-id": "acme" })).text;
  expect([await read(), await read()]).toEqual(['{"answer":18}', '{"answer":18}']);
  expect(fetch).toHaveBeenCalledTimes(1);
  vault.set("acme", "a-longer-token");
  expect(await read()).toBe('{"answer":21}');
  vault.clear();
  expect(await read()).toContain("no credential");
});

test("callers share nothing under a credential that is the caller's", async () => {
  const auth = { values: [], asCaller: true, headers: () => ({}) };
  const { upstream, fetch, env } = api({ auth }, () => 1);
  const { call } = keyed(
    { masks: [over("read", upstream.get("/me", { response: v.number(), cache }))] },
    env,
  );
  for (const key of ["ada", "bob", "ada", "bob"]) await call("read", {}, key);
  expect(fetch).toHaveBeenCalledTimes(2);
});

test("errors are not kept, a mask cannot alter what is, and calls that overlap each read", async () => {
  const { spy, operation } = reader(async () => new Promise((done) => setTimeout(done, 20, [1])));
  spy.mockImplementationOnce(() => fail("Not now."));
  const { call } = keyed({ masks: [over("read", operation, (list) => (list.push(2), list))] });
  expect((await call("read")).text).toBe("Not now.");
  const results = [
    ...(await Promise.all([call("read"), call("read")])),
    await call("read"),
    await call("read"),
  ];
  expect(results.map(({ text }) => text)).toEqual(Array(4).fill('{"answer":[1,2]}'));
  expect(spy).toHaveBeenCalledTimes(3);
});

test("an answer that is too large or is not data is passed on, and old ones make room", async () => {
  const { spy, operation } = reader(({ size }) => (size ? "x".repeat(size) : new Response("abc")));
  const { call } = keyed({
    masks: [over("read", operation, (answer) => answer.length ?? answer.status)],
  });
  const reads = async (...sizes: number[]) => {
    spy.mockClear();
    for (const size of sizes)
      expect((await call("read", { with: { size } })).data.answer).toBe(size || 200);
    return spy.mock.calls.length;
  };
  expect(await reads(0, 0, 2_000_001, 2_000_001)).toBe(4);
  expect(await reads(1_900_000, 1_900_001, 1_900_002, 1_900_003, 1_900_000)).toBe(4);
  expect(await reads(1_900_004, 1_900_001, 1_900_000)).toBe(2);
});

test("a pinned tool's answer is kept, for each chat if it has sessions, and a hit is labelled", async () => {
  const reply = vi.fn<() => object>(() => ({ content: [block("Hello")] }));
  const { tool, env } = pinned(
    reply,
    {},
    { stateful: true, labels: ["private"], tools: { tool: { cache } } },
  );
  const store = memoryStore();
  const masks = [narrow(tool, { name: "read", version: "1.0.0" })];
  const { call } = keyed({ masks, state: conversations() }, { ...env, CONVERSATIONS: store });
  const read = async (id: string) =>
    (await call("read", {}, "ada", { "x-conversation-id": id })).text;
  expect([await read("one"), await read("two")]).toEqual(["Hello", "Hello"]);
  for (const values of store.stored.values()) values.delete("record:taint");
  expect(await read("one")).toBe("Hello");
  expect(reply).toHaveBeenCalledTimes(2);
  expect(store.text()).toContain('["record:taint",{"seen":{"private":"read"}');
});

function twoIsolates() {
  const upstream = { value: 0, write: async (): Promise<void> => void (upstream.value += 1) };
  const { spy, operation } = reader(() => upstream.value);
  const write = fn({
    name: "write",
    effect: "write",
    labels: [],
    run: () => upstream.write().then(() => 1),
  });
  const store = memoryStore();
  const isolate = () =>
    keyed(
      { masks: [over("read", operation), over("write", write)], state: conversations() },
      { CONVERSATIONS: store },
    );
  const [reading, writing] = [isolate(), isolate()];
  return {
    upstream,
    spy,
    store,
    read: async (key = "ada") => (await reading.call("read", {}, key)).data.answer,
    write: () => writing.call("write", {}, "ada", { "x-conversation-id": "another chat" }),
  };
}

test("a caller reads its own writes, from any isolate and chat", async () => {
  const { read, write, spy, store } = twoIsolates();
  expect([await read(), await read(), await read("bob")]).toEqual([0, 0, 0]);
  await write();
  expect([await read(), await read(), await read("bob")]).toEqual([1, 1, 0]);
  expect(spy).toHaveBeenCalledTimes(3);
  for (const values of store.stored.values()) values.clear();
  expect(await read()).toBe(1);
});

test("nothing is kept during a write, or while one that failed may still land", async () => {
  vi.useFakeTimers({ toFake: ["Date"] });
  const { read, write, upstream, spy } = twoIsolates();
  upstream.write = async () => void (upstream.value = (await read()) + 1);
  await write();
  expect(await read()).toBe(1);
  upstream.write = () => Promise.reject(new Error("The connection broke."));
  await write();
  expect(await read()).toBe(1);
  upstream.value = 2;
  expect(await read()).toBe(2);
  vi.advanceTimersByTime(70_000);
  spy.mockClear();
  expect([await read(), await read()]).toEqual([2, 2]);
  expect(spy).toHaveBeenCalledTimes(1);
});

test("while the store is down, reads go upstream and writes do not start", async () => {
  const { read, write, upstream, store } = twoIsolates();
  await read();
  store.fail = () => {
    throw new Error("The store is down.");
  };
  upstream.value = 5;
  expect(await read()).toBe(5);
  const refused = await write();
  expect([refused.isError, upstream.value]).toEqual([true, 5]);
  expect(refused.text).not.toContain("may have taken effect");
});

test("a collection that is asked several questions reads its pages once", async () => {
  const rows = Array.from({ length: 25 }, (_, id) => ({ id, kind: id % 5 ? "task" : "bug" }));
  const { upstream, fetch, env } = api({}, ({ searchParams }) =>
    rows.slice((Number(searchParams.get("page") ?? 1) - 1) * 10).slice(0, 10),
  );
  const source = upstream.get("/rows", {
    query: v.object({ page: v.optional(v.number()) }),
    response: v.array(v.object({ id: v.number(), kind: v.string() })),
    cache,
  });
  const list = collection(source, {
    name: "list_rows",
    version: "1.0.0",
    description: "Lists rows.",
    pages: { by: "page", argument: "query.page" },
    columns: { id: { type: "integer" }, kind: {} },
  });
  const { call } = keyed({ masks: [list] }, env);
  const bugs = await call("list_rows", { filters: [{ column: "kind", op: "eq", value: "bug" }] });
  const last = await call("list_rows", { sort: "id", descending: true, limit: 1 });
  expect(bugs.text.match(/\d+(?=\|bug)/g)).toEqual(["0", "5", "10", "15", "20"]);
  expect(last.text).toContain("|24|task|");
  expect(fetch).toHaveBeenCalledTimes(3);
});

test("what cannot be cached safely is refused at construction", () => {
  const { upstream } = api({}, () => 1);
  const writes = /it writes, so it cannot have `cache`/;
  expect(() => upstream.post("/rows", { cache })).toThrow(writes);
  expect(() => reader(() => 1, { effect: "write" })).toThrow(writes);
  expect(() => pinned(() => ({}), { annotations: {} }, { tools: { tool: { cache } } })).toThrow(
    writes,
  );
  expect(() => reader(() => 1, { cache: 1000 })).toThrow("cacheFor(60_000)");
  expect(() => cacheFor(Infinity)).toThrow("up to 3600000");
  const masks = [
    over("read", upstream.get("/rows", { cache })),
    over("write", upstream.post("/rows")),
  ];
  expect(() => serve({ masks })).toThrow("api GET /rows has `cache` and api POST /rows writes");
});
