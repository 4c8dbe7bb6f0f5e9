import * as fc from "fast-check";
import { callMask, defineMask, http, open } from "toolmask";
import * as v from "valibot";
import { afterAll, describe, expect, test } from "vitest";
import { parseExact } from "../../shared/util/json.ts";
import { startUpstream } from "../support/upstream.ts";
import { call, echo, pinned } from "./support.ts";

const api = await startUpstream();
afterAll(() => api.close());

const either = v.union([v.number(), v.string()]);

async function answer(body: string, response: v.GenericSchema) {
  api.reply((_, out) => out.setHeader("content-type", "application/json").end(body));
  const get = http({ name: "api", baseUrl: api.url, labels: [] }).get("/", { response });
  const mask = defineMask({
    name: "t",
    version: "1.0.0",
    description: "T.",
    input: v.object({}),
    output: v.object({ got: open(v.unknown()) }),
    uses: { get },
  }).run(async ({ call }) => ({ got: await call.get() }));
  return (await callMask(mask, {})).got;
}

describe("a number in an answer", () => {
  test.each(["99999999999999.99", "-1.500000000000000001", "0.1234567890123456789"])(
    "%s keeps its digits wherever the schema takes a string",
    async (digits) => {
      const schema = v.object({ a: either, b: v.number(), c: v.string(), d: v.unknown() });
      const body = `{"a":${digits},"b":${digits},"c":${digits},"d":[${digits}]}`;
      expect(await answer(body, schema)).toEqual({
        a: digits,
        b: Number(digits),
        c: digits,
        d: [digits],
      });
      expect(await answer(`[${digits}]`, v.array(either))).toEqual([digits]);
    },
  );

  test("one that a double holds stays a number", async () => {
    const body = "[0.30000000000000004, 12.500000000000000000, 5.97e24, 100000000000000000000]";
    expect(await answer(body, v.array(either))).toEqual([0.1 + 0.2, 12.5, 5.97e24, 1e20]);
  });

  test("a long integer that rounds to a round one is not taken for it", async () => {
    const body = "[100000000000000000001]";
    expect(await answer(body, v.array(either))).toEqual(["100000000000000000001"]);
    await expect(answer(body, v.array(v.number()))).rejects.toThrow("cannot read");
  });
});

describe.each([
  [
    "valibot",
    echo({
      n: v.optional(v.number()),
      count: v.optional(v.pipe(v.number(), v.integer())),
      state: v.optional(v.picklist(["open", "closed"])),
      blank: v.optional(v.picklist(["", "a"])),
      amount: v.optional(either),
    }),
  ],
  [
    "JSON Schema",
    pinned({
      properties: {
        n: { type: "number" },
        count: { type: "integer" },
        state: { enum: ["open", "closed"] },
        blank: { enum: ["", "a"] },
        amount: { type: ["number", "string"] },
      },
    }),
  ],
])("an argument, in %s", (_, mask) => {
  test.each(["5.97e24", "-6.02214076e23", "1.2345678901234567e25", "1500000000000000000"])(
    "%s is a number",
    async (source) => {
      expect(await call(mask, `{"n":${source}}`)).toEqual({ n: Number(source) });
      expect(await call(mask, { n: source })).toEqual({ n: Number(source) });
    },
  );

  test.each(["9007199254740993", "1234567890123456800", "1000000000000000000000001", "1e999"])(
    "%s is refused, and not rounded",
    async (source) => {
      expect(await call(mask, `{"n":${source}}`)).toContain("n: too large to be exact");
      expect(await call(mask, { n: source })).toContain("n: too large to be exact");
    },
  );

  test("a long decimal keeps its digits where a string is taken", async () => {
    expect(await call(mask, '{"amount":99999999999999.99,"n":0.1234567890123456789}')).toEqual({
      amount: "99999999999999.99",
      n: 0.12345678901234568,
    });
  });

  test('"" is left out, unless it is a value that the argument takes', async () => {
    expect(await call(mask, { n: "", count: "", state: "", blank: "", amount: "" })).toEqual({
      blank: "",
      amount: "",
    });
  });
});

test('"" for a required argument is refused, and for one with a default gives that', async () => {
  const mask = echo({ state: v.picklist(["open"]), limit: v.optional(v.number(), 20) });
  expect(await call(mask, { state: "" })).toContain('state: must be "open"');
  expect(await call(mask, { state: "open", limit: "" })).toEqual({ state: "open", limit: 20 });
});

test("an exact parse changes long integers and nothing else", async () => {
  const long = fc.bigInt(2n ** 53n, 2n ** 66n).map((big) => `${big | 1n}`);
  const signed = fc.tuple(fc.constantFrom("", "-"), long).map((parts) => parts.join(""));
  const text = fc.array(fc.oneof(signed, fc.constantFrom('"', "\\", " ", ":", "\n")));
  const item = fc.oneof(
    signed.map((digits) => [digits, digits] as const),
    text.map((parts) => [JSON.stringify(parts.join("")), parts.join("")] as const),
    fc.double({ min: 1e-30, max: 1e15, noNaN: true }).map((n) => [String(n), n] as const),
  );
  await fc.assert(
    fc.property(fc.array(item), (items) => {
      const json = `[${items.map(([source]) => source).join()}]`;
      expect(parseExact(json)).toEqual(items.map(([, value]) => value));
    }),
    { seed: 3, numRuns: 300 },
  );
});
