import { defineMask, fn, http, open, serve, systemArg } from "toolmask";
import * as v from "valibot";
import { expect, test } from "vitest";
import { toTool } from "../../shared/mask/tool.ts";
import { inline } from "../../shared/upstreams/http/styles.ts";

const good = {
  name: "m",
  version: "1.0.0",
  description: "D.",
  input: v.object({ a: v.string() }),
  output: v.object({}),
};
const mask = (change = {}) => defineMask({ ...good, ...change }).run(() => ({}));
const api = http({ name: "api", baseUrl: "https://api.example.com", labels: [] });
const write = fn({ name: "write", effect: "write", labels: [], run: () => {} });
const output = (a: v.GenericSchema) => ({ output: v.object({ a }) });

test.each([
  [{ name: "Bad-Name" }, "`name` must be"],
  [{ version: "1" }, "`version` must"],
  [{ description: "" }, "`description` must"],
  [{ input: v.string() }, "`input` must be an object"],
  [{ input: v.object({ a: v.date() }) }, "`input` has no JSON Schema"],
  [{ input: v.objectAsync({}) }, "must not be async"],
  [{ output: v.array(v.string()) }, "`output` must be an object"],
  [{ output: v.looseObject({}) }, "open shape (loose_object)"],
  [output(v.array(v.optional(v.record(v.string(), v.string())))), "open shape (record)"],
  [output(v.union([v.string(), v.lazy(() => v.unknown())])), "open shape (unknown)"],
  [output(v.pipe(v.number(), v.transform(String))), "follow a transform"],
  [{ output: v.object({ note: v.string() }) }, "reserved"],
  [{ examples: [{ a: 1 }] }, "`examples[0]` does not match"],
  [{ examples: [{ a: "", b: 1 }] }, "unknown argument b"],
  [{ system: { a: systemArg({ header: "x-a" }) } }, "in both"],
  [{ errors: { nope: {} } }, "`errors.nope`"],
  [{ uses: { half: defineMask(good) } }, "end in .run()"],
  [{ effect: "read", uses: { inner: mask({ uses: { write } }) } }, "uses write, which writes"],
])("a bad mask fails at construction: %#", (change, message) => {
  expect(() => mask(change)).toThrow(message);
});

test.each([
  [() => serve({ masks: [mask(), mask()] }), "two masks are named m"],
  [() => serve({ masks: [], auth: "open" as never }), "`auth` must"],
  [() => serve({ masks: [], origins: ["https://a.example/"] }), "with no path"],
  [() => http({ name: "a", baseUrl: "https://a.example" } as never), "set `labels`"],
  [() => http({ name: "a", baseUrl: "a.example", labels: [] }), "`baseUrl` must"],
  [() => api.get("/a?b=1"), "hold no query"],
  [() => api.get("/a", { body: v.string() }), "a GET has no body"],
  [() => systemArg({}), "set `header`"],
  [() => systemArg({ header: "Authorization" }), "credentials never go on"],
])("bad options fail at construction: %#", (construct, message) => {
  expect(construct).toThrow(message);
});

test("schemas keep what JSON Schema can say, in portable forms", () => {
  const { inputSchema, outputSchema } = toTool(
    mask({
      input: v.object({
        a: v.pipe(v.string(), v.trim(), v.regex(/^a$/i), v.check(Boolean), v.maxLength(3)),
        b: v.nullish(v.picklist(["x"])),
      }),
      output: v.object({
        at: v.pipe(v.string(), v.isoDateTime()),
        more: open(v.record(v.string(), v.unknown())),
      }),
    }),
  );
  expect(inputSchema).toEqual({
    type: "object",
    properties: {
      a: { type: "string", maxLength: 3 },
      b: { type: ["string", "null"], enum: ["x", null] },
    },
    required: ["a"],
    additionalProperties: false,
  });
  expect(outputSchema!.properties).toMatchObject({
    at: { type: "string" },
    note: { type: "string" },
  });
  expect(JSON.stringify(outputSchema)).not.toContain("format");
});

test.each([
  ["simple", false, "a,b", "R,1,G,2"],
  ["simple", true, "a,b", "R=1,G=2"],
  ["label", false, ".a,b", ".R,1,G,2"],
  ["label", true, ".a.b", ".R=1.G=2"],
  ["matrix", false, ";c=a,b", ";c=R,1,G,2"],
  ["matrix", true, ";c=a;c=b", ";R=1;G=2"],
] as const)("path style %s, explode %s", (style, explode, list, object) => {
  expect(inline("c", ["a", "b"], String, { style, explode })).toBe(list);
  expect(inline("c", { R: 1, G: 2 }, String, { style, explode })).toBe(object);
});
