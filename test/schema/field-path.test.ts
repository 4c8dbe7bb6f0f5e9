import { expect, test } from "vitest";
import {
  hasPath,
  indexedPath,
  joinPath,
  schemasAt,
  splitPath,
  valueAt,
  valuesAt,
} from "../../shared/schema/field-path.ts";

const value = { rows: [{ id: 1, 0: "a" }, { id: 2, 0: "b" }, {}], "a.b": { "007": true } };

test.each([
  ["rows.id", [1, 2, undefined]],
  ["rows[].id", [1, 2, undefined]],
  ["rows.1.id", 2],
  ["rows.1.0", "b"],
  ["rows.9.id", undefined],
  ["a\\.b.007", true],
  ["constructor", undefined],
  ["rows.0.id.toFixed", undefined],
])("%s reads %j", (path, expected) => {
  expect(valueAt(value, indexedPath(path))).toEqual(expected);
});

test("a path that covers every item takes digits as a name", () => {
  expect(valuesAt(value, splitPath("rows.0"))).toEqual(["a", "b", undefined]);
});

test("lists nested without end neither overflow the stack nor pass as absent", () => {
  const deep = JSON.parse(`${"[".repeat(50_000)}{"id":1}${"]".repeat(50_000)}`);
  expect(valuesAt(deep, ["id"])).toEqual([{}]);
});

test("names with dots survive being joined", () => {
  expect(splitPath(joinPath(["a.b", "c"]))).toEqual(["a.b", "c"]);
});

test("a schema is read as a value is, through references, unions and lists", () => {
  const id = { type: "number" };
  const root = {
    properties: { rows: { type: "array", items: { $ref: "#/$defs/row" } } },
    $defs: {
      row: { anyOf: [{ properties: { id } }, { type: "array", items: { $ref: "#/$defs/row" } }] },
    },
  };
  expect(schemasAt(root, indexedPath("rows.0.id"))[0]).toEqual({ schema: id, lists: 0 });
  expect(schemasAt(root, indexedPath("rows.id"))[0]).toEqual({ schema: id, lists: 1 });
  const declared = ["rows.id", "rows.0.id", "rows.name", "toString"].filter((path) =>
    hasPath(root, splitPath(path)),
  );
  expect(declared).toEqual(["rows.id"]);
});
