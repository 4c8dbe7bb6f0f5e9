import * as fc from "fast-check";
import { expect, test } from "vitest";
import { findingsOf, tool } from "./support.ts";

const text = { type: "string", description: "Some text" };
const count = { type: "integer", description: "How many" };
const object = (properties: object) => ({ type: "object", properties });
const many = (length: number) =>
  Object.fromEntries(Array.from({ length }, (_, at) => [`a${at}`, text]));
const query = Object.fromEntries(
  "columns filters sort descending group_by measures limit cursor"
    .split(" ")
    .map((name) => [name, text]),
);
const rules = async (...tools: any[]) =>
  (await findingsOf([{ name: "w", tools }])).map(({ level, rule }) => `${level} ${rule}`);

test.each([
  ["warning description", { ref: { type: "string" } }],
  ["warning nesting", { a: object({ b: object({ c: object({ d: text }) }) }) }],
  ["warning nesting", { a: object({ and: { $ref: "#/properties/a" } }) }],
  ["warning open-object", { filter: { type: "object", description: "A filter" } }],
  ["warning open-object", { rows: { type: "array", description: "Rows", items: {} } }],
  ["warning many-arguments", many(11)],
  ["warning many-arguments", { ...query, ...many(10) }],
  ["warning many-arguments", { sort: text, cursor: text, ...many(9) }],
  ["warning limit-default", { perPage: count }],
  ["warning date-window", { since: { type: "string", format: "date" } }],
  ["warning date-window", { start_date: text }],
  ["error vendor", { "ids[]": text }],
  ["error vendor", { ids: { type: "array", description: "Ids" } }],
  ["warning vendor", { "page-name": text }],
  ["warning vendor", { days: { enum: [1, 7] } }],
  ["error secret", { apiKey: text }],
  ["error secret", { login: object({ password: text }) }],
  ["error identity", { tenant_id: text }],
  ["warning identity", { customerId: text }],
  ["warning tokens", { a: { ...text, description: "word ".repeat(1000) } }],
])("finds %s in %j", async (expected, properties) => {
  expect(await rules(tool(properties))).toEqual([expected]);
});

test.each([
  { state: { enum: ["open"] }, draft: { type: "boolean" }, page: { type: "integer" } },
  { a: object({ b: object({ c: text }) }) },
  many(10),
  { ...query, ...many(9) },
  { limit: { ...count, default: 20 }, page_size: { ...count, description: "Default: 20" } },
  { after: { ...text, description: "A cursor" }, since: { enum: ["day", "week"] } },
  { page_token: text, max_tokens: count, secret_type: text, key: text },
  { token: { ...text, description: "The cursor of the next page" } },
  { labels: { type: "object", description: "By name", additionalProperties: { type: "string" } } },
  { sort: { anyOf: [object({ by: text }), { type: "object", additionalProperties: true }] } },
])("finds nothing in %j", async (properties) => {
  expect(await rules(tool(properties))).toEqual([]);
});

test.each([
  ["error description", { description: " " }],
  ["error vendor", { name: "things.get" }],
  ["error vendor", { name: "2fa" }],
  ["error vendor", { inputSchema: { ...object({}), anyOf: [{ required: ["a"] }] } }],
  ["error vendor", { inputSchema: { type: "object" } }],
  ["error vendor", { outputSchema: { type: "array" } }],
  ["warning unserved-tool", { description: "Call verify_user first." }],
  ["warning unserved-tool", { description: "See the `thing_detail` tool." }],
])("finds %s in a tool with %j", async (expected, more) => {
  expect(await rules(tool({}, more))).toEqual([expected]);
});

test("an id that is looked up is no identity, and a date that is written is no window", async () => {
  expect(await rules(tool({ user_id: text }, { name: "get_user" }))).toEqual([]);
  expect(await rules(tool({ start_date: text }, { annotations: {} }))).toEqual([]);
});

test("tools collide by name or by key words, and not by order that matters", async () => {
  const named = (name: string, description = name) => tool({}, { name, description });
  const collision = ["warning collision"];
  expect(await rules(named("get_order", "One"), named("order_fetch", "Two"))).toEqual(collision);
  expect(await rules(named("a", "Finds the orders."), named("b", "Search orders"))).toEqual(
    collision,
  );
  expect(await rules(named("csv_to_json"), named("json_to_csv"))).toEqual([]);
  expect(await rules(...Object.keys(many(21)).map((one) => named(one)))).toEqual([
    "warning many-tools",
  ]);
});

test("a mention of another Worker's tool is found, and one of an argument is not", async () => {
  const asking = tool({ get_all: text }, { description: "Ids come from my_orders. Use get_all." });
  const findings = await findingsOf([
    { name: "a", tools: [asking], instructions: "Start with my_orders." },
    { name: "b", tools: [tool({}, { name: "my_orders" })] },
  ]);
  expect(findings.map(({ message }) => message)).toEqual([
    "It mentions my_orders, which this Worker does not serve.",
    "Its instructions mention my_orders, which this Worker does not serve.",
  ]);
});

test("definitions that double at each level are walked once", async () => {
  const next = (at: number) => ({ $ref: `#/$defs/d${at + 1}` });
  const levels = Array.from({ length: 60 }, (_, at) => [
    `d${at}`,
    object({ a: next(at), b: next(at) }),
  ]);
  const $defs = { ...Object.fromEntries(levels), d60: text };
  const inputSchema = { ...object({ a: next(-1) }), $defs };
  expect(await rules(tool({}, { inputSchema }))).toContain("warning nesting");
});

test("the order of a tool's arguments changes no finding", async () => {
  const entries = Object.entries({ ref: {}, limit: count, password: text, tenant: text, ok: text });
  const of = async (some: typeof entries) => (await rules(tool(Object.fromEntries(some)))).sort();
  const expected = await of(entries);
  expect(expected).toHaveLength(5);
  await fc.assert(
    fc.asyncProperty(fc.shuffledSubarray(entries, { minLength: 5 }), async (some) => {
      expect(await of(some)).toEqual(expected);
    }),
    { seed: 1, numRuns: 20 },
  );
});
