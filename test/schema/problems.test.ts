import { callMask, defineMask } from "toolmask";
import * as v from "valibot";
import { expect, test } from "vitest";
import { issueMessage } from "../../shared/schema/wording.ts";
import { call, echo, pinned } from "./support.ts";

const text = (action: any) => v.pipe(v.string(), action);
const problem = async (mask: any, x: unknown) => (await call(mask, { x })).split("\n")[1];

test.each<[v.GenericSchema, unknown, string]>([
  [text(v.digits()), "a", "must hold only the digits 0 to 9"],
  [text(v.isoDate()), "a", "must be a date such as 2026-01-31"],
  [text(v.startsWith("$&")), "a", 'must start with "$&"'],
  [text(v.minLength(2)), "a", "must have at least 2 characters"],
  [text(v.maxWords("en", 1)), "a b", "must have at most 1 word"],
  [text(v.regex(/^b$/i)), "a", "must match /^b$/i"],
  [text(v.check(() => false)), "a", "must pass a further check. See its description"],
  [v.pipe(v.array(v.string()), v.length(1)), [], "must have exactly 1 item"],
  [v.pipe(v.number(), v.gtValue(0)), 0, "must be more than 0"],
])("a valibot action is put in plain words: %#", async (x, value, words) => {
  expect(await problem(echo({ x }), value)).toBe(`- x: ${words}`);
});

test("every built-in check of valibot has words of its own", () => {
  const checks = Object.values(v).flatMap((make) => {
    const type = /kind: "validation",\s+type: "(\w+)"/.exec(String(make))?.[1];
    // These run the author's own function.
    return type && !/check|_item$/.test(type) ? [type] : [];
  });
  const vague = checks.filter((type) =>
    issueMessage({ kind: "validation", type, requirement: 2 } as never).includes("further check"),
  );
  expect([checks.length > 80, vague]).toEqual([true, []]);
});

test.each<[object, unknown, string]>([
  [{ minimum: 2 }, 1, "must be at least 2"],
  [{ exclusiveMaximum: 1 }, 1, "must be less than 1"],
  [{ multipleOf: 2 }, 1, "must be a multiple of 2"],
  [{ maxLength: 1 }, "ab", "must have at most 1 character"],
  [{ uniqueItems: true }, [1, 1], "must not hold an item twice"],
  [{ minProperties: 2 }, {}, "must have at least 2 fields"],
  [
    { dependentRequired: { a: ["b"] } },
    { a: 1 },
    'must have the fields that go together: {"a":["b"]}',
  ],
  [{ not: { const: 1 } }, 1, 'must not fit the schema {"const":1}'],
])("the keyword %j is put in plain words", async (x, value, words) => {
  expect(await problem(pinned({ properties: { x } }), value)).toBe(`- x: ${words}`);
});

test("a NaN in an output is called by its name", async () => {
  const shapes = { input: v.object({}), output: v.object({ mean: v.number() }) };
  const mask = defineMask({ name: "t", version: "1.0.0", description: "T.", ...shapes });
  const error = await callMask(
    mask.run(() => ({ mean: NaN })),
    {},
  ).catch((thrown) => thrown);
  expect(error.facts.detail).toContain("mean: must be number, not NaN");
});

test("validation of a long list stops at its first problem, inside a union too", async () => {
  let checked = 0;
  const row = v.pipe(
    v.number(),
    v.check(() => ++checked < 0, "is wrong"),
  );
  const mask = echo({ x: v.union([v.array(row), v.string()]) });
  const refusal = await call(mask, { x: Array(50_000).fill(1) });
  expect(refusal).toContain("x[0]: is wrong\nThe check stopped there.");
  expect(checked).toBe(1);
});

test.each([
  [{ type: "number" }, "x.k0: must be number"],
  [{ enum: ["b"] }, 'x.k0: must be one of ["b"]'],
  [{ minLength: 2 }, "too many wrong values"],
])("a large map of values that fail %j is refused", async (additionalProperties, words) => {
  const mask = pinned({ properties: { x: { type: "object", additionalProperties } } });
  const x = Object.fromEntries(Array.from({ length: 99_000 }, (_, at) => [`k${at}`, "a"]));
  expect(await call(mask, { x })).toContain(words);
});
