import { expect, test } from "vitest";
import { differences } from "../../shared/schema/diff.ts";

const tool = (properties: object, more: object = {}) => ({
  name: "find",
  inputSchema: { type: "object", properties, ...more },
});
const changes = (before: object, after: object) =>
  differences(before, after).map(({ path, breaking }) => [path.join("."), breaking]);

test("a tool is the same as its stored JSON, in any order of keys and of sets", () => {
  const live = tool(
    { a: { enum: ["x", "y"], title: undefined }, b: { anyOf: [{ type: "null", id: undefined }] } },
    { required: ["a", "b"] },
  );
  const stored = tool(
    { b: { anyOf: [{ type: "null" }] }, a: { enum: ["y", "x"] } },
    { required: ["b", "a"] },
  );
  expect(changes(stored, live)).toEqual([]);
});

test("a tool inside a record breaks its callers as it would alone", () => {
  const [before, after] = [tool({ a: {}, b: {} }), tool({ a: { description: "A." } })];
  const inside = (one: object) => ({ tools: { tool: { tool: one } } });
  expect(changes(inside(before), inside(after))).toEqual([
    ["tools.tool.tool.inputSchema.properties.a.description", false],
    ["tools.tool.tool.inputSchema.properties.b", true],
  ]);
  expect(changes({ tool: before }, { tool: { ...before, name: "seek" } })).toEqual([
    ["tool.name", true],
  ]);
});

test("the order of any other list counts", () => {
  const spec = (fixed: string[], ...steps: string[]) => ({
    fixed,
    steps: steps.map((mask) => ({ mask })),
  });
  expect(differences(spec(["a", "b"], "x", "y"), spec(["b", "a"], "x", "z"))).toEqual([
    { path: ["fixed"], before: ["a", "b"], after: ["b", "a"], breaking: false },
    { path: ["steps", 1, "mask"], before: "y", after: "z", breaking: false },
  ]);
});
