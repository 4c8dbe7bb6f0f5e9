import { expect, test } from "vitest";
import type { NarrowSpec } from "../../shared/compose/narrow/spec.ts";
import {
  examplesByBase,
  examplesByModel,
  filled,
  isShown,
  revealed,
  withArgument,
} from "../../workbench/app/editor/argument-edits.ts";
import { reshaped, withOnRequest, withPicked } from "../../workbench/app/editor/field-edits.ts";
import { laidOut } from "../../workbench/app/editor/text.ts";

const ROWS = ["id", "by.name", "by.mail"];

test("ticking an argument again undoes unticking it", () => {
  const spec: NarrowSpec = {
    arguments: { filter: { default: {}, name: "where" }, "filter[].kind": { enum: ["a"] } },
  };
  const hidden = filled(spec, "filter", {});
  expect(hidden).toEqual({ arguments: { filter: { name: "where", hide: true } } });
  expect(revealed(hidden, "filter", spec)).toEqual(spec);
});

test("under `only`, an argument stays shown when its last change is undone", () => {
  const spec = withArgument({ only: ["a"], arguments: { b: { name: "c" } } }, "b", {});
  expect(["a", "b", "d"].map((path) => isShown(spec, path))).toEqual([true, true, false]);
});

test("examples follow swapped, nested and hidden arguments", () => {
  const spec: NarrowSpec = {
    arguments: { a: { name: "b" }, b: { name: "a" }, "rows.x": { name: "y" } },
    examples: [{ a: 1, b: 2, rows: [{ y: 3 }] }],
  };
  const draft = examplesByBase(spec);
  expect(examplesByModel(draft)).toEqual(spec);
  const edited = withArgument(filled(draft, "a", { fixed: 0 }), "rows.x", { name: "z" });
  expect(examplesByModel(edited).examples).toEqual([{ a: 1, rows: [{ z: 3 }] }]);
});

test("an unticked field takes its rename along, and brings it back", () => {
  const spec = { rename: { "by.name": "author" }, show: ["id", "author"] };
  const less = withPicked(ROWS, spec, ["id", "by.mail"], spec);
  expect(less).toEqual({ pick: ["id", "by.mail"], show: ["id"] });
  expect(withPicked(ROWS, less, ROWS, spec)).toEqual(spec);
});

test("a renamed field stays on request, or sent", () => {
  const spec = withOnRequest(ROWS, {}, ["by.mail"]);
  const rename = { id: "key", "by.mail": "mail" };
  expect(reshaped(ROWS, spec, { ...spec, rename }).show).toEqual(["by.name", "key"]);
});

test("JSON is indented with its long numbers and its text as they are", () => {
  expect(laidOut('{"id":12345678901234567890, "a":["x, {y}: \\" z"],"b":[]}')).toBe(
    '{\n  "id": 12345678901234567890,\n  "a": [\n    "x, {y}: \\" z"\n  ],\n  "b": []\n}',
  );
  expect(laidOut("a, b: {c}")).toBe("a, b: {c}");
});
