import { http } from "toolmask";
import * as v from "valibot";
import { expect, test } from "vitest";
import { answer, run, upstream } from "./support.ts";

const api = http({ name: "api", baseUrl: upstream.url, labels: [] });
const read = (response: v.GenericSchema | "text") => run(api.get("/", { response }));

const Ticket = v.object({ id: v.nullish(v.number()), message: v.nullish(v.string()) });
const Undo = v.object({ data: v.object({ undo: v.nullable(v.object({ id: v.number() })) }) });
const Page = v.object({ items: v.optional(v.array(Ticket), []), total: v.nullish(v.number()) });

test.for<[unknown, v.GenericSchema]>([
  [{ errors: [{ message: "Denied" }], data: { undo: null } }, Undo],
  [{ errors: [{ message: "Partly" }], data: { undo: { id: 1 } } }, Undo],
  [{ status: "error" }, Ticket],
  [{ status: "FAILED", message: "Bad key" }, Ticket],
  [{ status: "error", items: [], total: 0 }, Page],
  [{ error: "invalid_token" }, Ticket],
  [{ error: { code: 7 }, items: [] }, Page],
  [{ errors: { title: ["is blank"] } }, Ticket],
  [{ errors: true, items: [{ id: 1 }] }, Page],
  [{ jsonrpc: "2.0", id: 1, error: { code: -32000 } }, Ticket],
  [{ success: false, id: 7 }, Ticket],
  [{ success: false, status: "error" }, v.object({ status: v.string() })],
  [{ ok: false, error: "not_in_channel" }, v.object({ error: v.optional(v.string()) })],
  [{ status: "fail", data: { title: "required" } }, v.object({ data: v.object({}) })],
  [{ error: "invalid_token", page: 1, items: [] }, v.object({ page: v.number(), ...Page.entries })],
  [{ error: "invalid_token" }, v.array(Ticket)],
])("a 200 with %j is a refusal, for a read and for a write", async ([body, response]) => {
  answer(200, body);
  expect((await read(response)).error).toMatchObject({ kind: "rejected" });
  expect((await run(api.post("/"))).error).toMatchObject({ kind: "rejected" });
});

test.for<[unknown, v.GenericSchema]>([
  [{ detail: "Sign in first" }, Ticket],
  [{ detail: "Sign in first" }, Page],
  [{ detail: "Sign in first" }, v.nullish(v.pipe(Ticket, v.readonly()))],
  [[{ id: 1 }], Ticket],
  [[], Ticket],
  [{ items: [[{ id: 1 }]] }, Page],
  [{ ticket: [{ id: 1 }] }, v.object({ ticket: v.nullish(Ticket) })],
])("%j is not the expected answer", async ([body, response]) => {
  answer(200, body);
  expect((await read(response)).error).toMatchObject({
    kind: "response",
    facts: { detail: expect.stringMatching(/none of the fields|a list where/) },
  });
});

test.for<[unknown, v.GenericSchema, unknown?]>([
  [{ id: 7, success: false }, v.object({ id: v.number(), success: v.boolean() })],
  [{ ok: false }, v.pipe(v.object({ ok: v.boolean() }), v.readonly())],
  [{ success: false, error: "declined" }, v.object({ success: v.boolean() }), { success: false }],
  [{ status: "error" }, v.object({ status: v.string() })],
  [{ errors: ["a"], data: null }, v.object({ errors: v.array(v.string()), data: v.null() })],
  [{ id: 7, status: "failed", error: "Out of memory" }, Ticket, { id: 7 }],
  [{ id: 7, status: "failed" }, v.unknown()],
  [{ error: null, errors: [], items: [] }, Page, { items: [] }],
  [{ error: { code: "ok", message: "" }, items: [] }, Page, { items: [] }],
  [{}, Page, { items: [] }],
  [{ resultSizeEstimate: 0 }, Page, { items: [] }],
  [{ error: { code: 0, message: "No error" }, items: [] }, Page, { items: [] }],
  [{ valid: false, errors: ["a"] }, v.object({ valid: v.boolean() }), { valid: false }],
  [{ id: 7, status: "failed", refunded: 0 }, v.object({ refunded: v.number() }), { refunded: 0 }],
  [{ uuid: "a", status: "failed" }, v.record(v.string(), v.string())],
  [{ other: 1 }, v.looseObject({ id: v.optional(v.number()) })],
  [{ ticket: [] }, v.object({ ticket: Ticket }), { ticket: {} }],
  [[{ id: 1 }], v.union([v.array(Ticket), Ticket])],
])("%j is data", async ([body, response, got = body]) => {
  answer(200, body);
  expect(await read(response)).toEqual({ got });
});

test.for([[[{ error: { type: 1 } }]], [{ id: "req-1", error: { code: 7 } }]])(
  "a write that gets %j has failed",
  async ([body]) => {
    answer(200, body);
    expect((await run(api.post("/"))).error).toMatchObject({ kind: "rejected" });
  },
);

test("a double that is written with 17 digits stays a number in an open shape", async () => {
  answer(200, '{"lat":0.10000000000000001,"sum":99999999999999.99}');
  expect((await read(v.unknown())).got).toEqual({ lat: 0.1, sum: "99999999999999.99" });
});

test("a text response is a refusal only when it is a JSON error and nothing else", async () => {
  answer(200, { error: "invalid_token", error_description: "Expired" });
  expect((await read("text")).error).toMatchObject({ facts: { code: "invalid_token" } });
  answer(200, { error: "Fehler", save: "Speichern" });
  expect((await read("text")).got).toContain("Speichern");
  answer(200, { error: "Fehler" }, { "content-type": "text/plain" });
  expect((await read("text")).got).toContain("Fehler");
});

test("a named field whose schema rules the failure out still gives its code", async () => {
  answer(200, { ok: false, error: "channel_not_found" });
  expect((await read(v.object({ ok: v.literal(true) }))).error).toMatchObject({
    kind: "rejected",
    facts: { code: "channel_not_found" },
  });
});

test("`failed` replaces the default, and may read a named field", async () => {
  const failed = (body: Record<string, unknown>) => body.id === 0;
  const get = api.get("/", { response: Ticket, failed });
  answer(200, { id: 0 });
  expect((await run(get)).error?.kind).toBe("rejected");
  answer(200, { id: 1, ok: false });
  expect(await run(get)).toEqual({ got: { id: 1 } });
});

test.for<[unknown, v.GenericSchema | "text"]>([
  ["", v.array(Ticket)],
  ["", v.nullish(v.array(Ticket), [])],
  ["", "text"],
  [[], v.array(Ticket)],
  [{}, Page],
  [{ state: "queued" }, Page],
  ["Accepted", Page],
])("a read that gets 202 with %j is not ready", async ([body, response]) => {
  answer(202, body, { "retry-after": "30" });
  expect((await read(response)).error?.message).toMatch(/not ready.*in 30 s/);
});

test("a 202 is a success for a write, and for a read that gets its result", async () => {
  answer(202);
  expect(await run(api.post("/", { response: Ticket }))).toEqual({ got: {} });
  answer(202, { id: 7 });
  expect(await read(Ticket)).toEqual({ got: { id: 7 } });
});

test("an operation that drops its body accepts any type of answer", async () => {
  const plain = http({ name: "plain", baseUrl: upstream.url, labels: [] });
  answer(200, {});
  await run(plain.delete("/contents"));
  await run(plain.get("/contents", { response: v.object({}) }));
  expect(upstream.seen.map(({ headers }) => headers.accept)).toEqual([
    "application/json, */*;q=0.1",
    "application/json",
  ]);
});
