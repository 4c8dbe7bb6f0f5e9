import { defineMask, fn, table } from "toolmask";
import * as v from "valibot";
import { expect, test } from "vitest";
import { findingsOf, tool } from "./support.ts";

const text = { type: "string", description: "Some text" };
const limit = { type: "integer", default: 20 };
const rows = { type: "array", items: { type: "object", properties: { id: text } } };
const taking = (properties: object, required: string[] = []) => ({
  inputSchema: { type: "object", properties, required },
});
const giving = (properties: object) => ({
  name: "inbox",
  outputSchema: { type: "object", properties },
});

async function warns(more: object, masks: any[] = []) {
  const findings = await findingsOf([{ name: "w", tools: [tool({}, more)], masks }]);
  return findings.some(({ rule, level }) => rule === "whole-list" && level === "warning");
}

test.each([
  { name: "list_orders" },
  { name: "issueList", ...taking({ limit, fields: text }) },
  { name: "list_comments", ...taking({ issue: text }, ["issue"]) },
  giving({ questions: rows, more: { type: "boolean" } }),
])("warns of %j", async (more) => {
  expect(await warns(more)).toBe(true);
});

test.each([
  { name: "list_orders", ...taking({ limit, after: text }) },
  { name: "list_orders", ...taking({ country: text }) },
  { name: "list_orders", ...taking({ searchText: text }, ["searchText"]) },
  { name: "create_list", annotations: { readOnlyHint: false } },
  { name: "playlist_title" },
  giving({ status: text, items: rows }),
  { ...giving({ years: rows }), ...taking({ symbol: text }, ["symbol"]) },
])("accepts %j", async (more) => {
  expect(await warns(more)).toBe(false);
});

test("sees a rendered list, and accepts one that reads nothing", async () => {
  const read = fn({ name: "read", effect: "read", labels: [], run: () => [] });
  const mask = (uses: Record<string, typeof read>) =>
    defineMask({
      name: "inbox",
      version: "1.0.0",
      description: "Questions.",
      input: v.object({}),
      output: v.object({ questions: v.array(v.object({ id: v.number() })) }),
      render: ({ questions }) => table(questions),
      uses,
    }).run(() => ({ questions: [] }));
  expect(await warns({ name: "inbox" }, [mask({ read })])).toBe(true);
  expect(await warns({ name: "inbox" }, [mask({})])).toBe(false);
});
