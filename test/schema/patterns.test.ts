import * as v from "valibot";
import { expect, test } from "vitest";
import { jsonShape } from "../../shared/schema/json-shape.ts";
import { call, echo, listed, pinned } from "./support.ts";

const PYTHON = "(?P<word>\\w+)\\Z";
const text = (pattern: string) => ({ type: "string", pattern });

test.each<[string, object, unknown]>([
  ["pattern", text(PYTHON), "a"],
  [
    "patternProperties",
    { patternProperties: { [PYTHON]: { type: "number" } }, additionalProperties: false },
    { a: 1 },
  ],
  ["propertyNames", { propertyNames: text(PYTHON) }, { a: 1 }],
  ["not", { not: text("(?i)^admin") }, "a"],
  ["not, by reference", { not: { $ref: "#/$defs/word" } }, "!"],
  ["oneOf", { oneOf: [text("\\A[a-z]+\\z"), text("\\A\\d+\\z")] }, "a"],
  ["if", JSON.parse('{"if":{"pattern":"(?i)^x"},"then":{"minLength":5}}'), "a"],
  ["contains", { contains: text("(?i)^x"), maxContains: 1 }, ["x", "a"]],
  ["dependencies", { dependencies: { a: { properties: { a: text(PYTHON) } } } }, { a: "a" }],
  ["components", { $ref: "#/components/schemas/Word" }, "a"],
])("a pattern of another dialect in %s stops no valid call", async (_, schema, value) => {
  const root = {
    properties: { x: schema },
    $defs: { word: text(PYTHON) },
    components: { schemas: { Word: text(PYTHON) } },
  };
  expect(await call(pinned(root), { x: value })).toEqual({ x: value });
  expect(JSON.stringify(await listed(pinned(root)))).not.toMatch(/\(\?|\\\\[Az]/);
  // The operation checks by the schema as it was pinned, before any reference is moved.
  expect(jsonShape(root as never).check({ x: value }).problems).toBeUndefined();
});

test("nor does one in an output schema stop a valid result", async () => {
  const outputSchema = { type: "object", patternProperties: { [PYTHON]: { type: "number" } } };
  const mask = pinned({}, { outputSchema }, { a: 1 });
  expect(await call(mask, {})).toEqual({});
  expect(JSON.stringify(await listed(mask))).not.toContain("(?P");
});

test.each(["^\\p{L}+$", "^(?!\\d)\\w+$", "^(?<c>\\w)\\k<c>$", "^(\\w)\\1$", "^[a[]+$"])(
  "%s is checked, and not listed",
  async (pattern) => {
    const own = echo({ x: v.pipe(v.string(), v.regex(RegExp(pattern, "u"))) });
    for (const mask of [own, pinned({ properties: { x: text(pattern) } })]) {
      expect((await listed(mask)).inputSchema.properties.x).toEqual({ type: "string" });
      expect(await call(mask, { x: "aa" })).toEqual({ x: "aa" });
      expect(await call(mask, { x: "1!" })).toContain("x: must match");
    }
  },
);

test.each(["^(?:[\\w.-]+)\\/\\d{1,3}$", "^\\\\p\\(?$"])("%s is listed", async (pattern) => {
  const properties = { pattern: text(pattern), other: text(PYTHON) };
  const { inputSchema } = await listed(pinned({ properties }));
  expect(inputSchema.properties.pattern).toEqual(text(pattern));
});
