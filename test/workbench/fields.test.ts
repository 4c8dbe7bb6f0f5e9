import { expect, test } from "vitest";
import { fieldsIn } from "../../shared/registry/fields.ts";

const object = (properties: object) => ({ type: "object", properties });
const typed = (output: object) => fieldsIn({ output }).map(({ path, type }) => `${path}: ${type}`);

test("a name that a union repeats has the fields and types of every form", () => {
  const anyOf = [
    object({ id: { type: "integer" }, by: object({ name: { type: "string" } }) }),
    object({ id: { type: "string" }, by: object({ "a.b": { type: "boolean" } }) }),
  ];
  expect(typed(object({ rows: { type: "array", items: { anyOf } } }))).toEqual([
    "rows.id: integer or string",
    "rows.by.name: string",
    "rows.by.a\\.b: boolean",
  ]);
});

test("a field that recurs goes with its parent", () => {
  expect(typed(object({ id: true, parent: { $ref: "#" } }))).toEqual(["id: any", "parent: object"]);
});
