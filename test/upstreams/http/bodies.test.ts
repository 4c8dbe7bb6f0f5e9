import { binding, http } from "toolmask";
import * as v from "valibot";
import { beforeEach, expect, test } from "vitest";
import { answer, run, upstream } from "./support.ts";

const api = http({ name: "api", baseUrl: upstream.url, labels: [] });
const any = v.record(v.string(), v.unknown());
const file = new File(["a,b\n"], "rows.csv", { type: "text/csv" });
beforeEach(() => answer(204));

test("files in a multipart form are sent whole, beside its text", async () => {
  let received!: FormData;
  const fetch = async (url: string, init: RequestInit) => {
    received = await new Request(url, init).formData();
    return new Response(null, { status: 204 });
  };
  const bound = http({ name: "api", baseUrl: upstream.url, binding: binding("API"), labels: [] });
  const bytes = new Uint8Array([0, 255, 200, 10, 13]);
  const form = { title: "é", one: file, many: [new File([bytes], "a.bin"), bytes], tags: [1, 2] };
  const upload = bound.post("/", { form: any, contentType: "multipart/form-data" });
  expect((await run(upload, { form }, { API: { fetch } })).error).toBeUndefined();

  expect([received.get("title"), received.getAll("tags")]).toEqual(["é", ["1", "2"]]);
  expect(received.get("one")).toMatchObject({ name: "rows.csv", type: "text/csv", size: 4 });
  const many = (received.getAll("many") as File[]).map((part) => part.bytes());
  expect(await Promise.all(many)).toEqual([bytes, bytes]);
});

test.for<[unknown, string | undefined, string, string?]>([
  ['a,"é"\n', "text/csv", 'a,"é"\n'],
  ["<a/>", "application/xml", "<a/>"],
  ["{}\n{}\n", "application/x-ndjson", "{}\n{}\n"],
  ["", "text/plain", ""],
  ["a", "application/vnd.api+json", '"a"'],
  ["a", undefined, '"a"', "application/json; charset=utf-8"],
  [{ a: {} }, "application/x-amz-json-1.1", '{"a":{}}'],
  [file, undefined, "a,b\n", "text/csv"],
  [new Uint8Array([104, 105]), undefined, "hi", "application/octet-stream"],
])("the body %j as %s", async ([body, contentType, sent, type = contentType]) => {
  await run(api.post("/", { body: v.unknown(), contentType }), { body });
  expect(upstream.seen).toMatchObject([{ body: sent, headers: { "content-type": type } }]);
});

test("an upstream's content-type header is the default of its operations", async () => {
  const headers = { "Content-Type": "text/csv" };
  const csv = http({ name: "csv", baseUrl: upstream.url, headers, labels: [] });
  await run(csv.post("/", { body: v.string() }), { body: "a,b" });
  await run(csv.post("/", { form: any, contentType: "multipart/form-data" }), { form: { a: 1 } });
  expect(upstream.seen).toMatchObject([
    { body: "a,b", headers: { "content-type": "text/csv" } },
    { headers: { "content-type": expect.stringContaining("boundary=") } },
  ]);
});

test("a date or a URL in a query or a form is sent as its text", async () => {
  const values = { at: new Date(0), on: [new Date(0)], to: new URL("https://a.example/") };
  await run(api.post("/", { query: any, form: any }), { query: values, form: values });
  const time = "1970-01-01T00%3A00%3A00.000Z";
  const sent = `at=${time}&on=${time}&to=https%3A%2F%2Fa.example%2F`;
  expect(upstream.seen).toMatchObject([{ url: `/?${sent}`, body: sent }]);
});

test.for<[object, object, RegExp]>([
  [{ form: any }, { form: { file } }, /File.*multipart/],
  [{ query: any }, { query: { ids: new Set([1]) } }, /Set/],
  [{ body: any }, { body: { nested: [{ file }] } }, /File.*multipart/],
  [{ body: any }, { body: { names: new Map([["a", 1]]) } }, /Map/],
  [{ body: any, contentType: "text/csv" }, { body: { a: 1 } }, /text\/csv.*string/],
  [{ body: any, contentType: "multipart/form-data" }, { body: { a: 1 } }, /`form`/],
  [{ body: v.string(), contentType: "text/csv; charset=latin1" }, { body: "é" }, /UTF-8/],
])("what would be lost on the way is refused (%#)", async ([options, input, cause]) => {
  const { error } = await run(api.post("/", options), input);
  expect(error?.facts).toMatchObject({ detail: expect.stringMatching(cause), uncertain: false });
  expect(upstream.seen).toEqual([]);
});
