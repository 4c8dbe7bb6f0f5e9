import { join } from "node:path";
import * as fc from "fast-check";
import { callMask, collection, fn } from "toolmask";
import { expect, test } from "vitest";
import { useDatabase } from "../upstreams/sql/setup.ts";

const db = useDatabase({
  config: () => join(import.meta.dirname, "../upstreams/sql/fixture/wrangler.toml"),
  async query(text, { miniflare }) {
    return (await (await miniflare.getD1Database("DB", "db")).prepare(text).all()).results;
  },
  schema: [
    `CREATE TABLE things (tenant_id TEXT, id INTEGER, label TEXT, big INTEGER, price TEXT, ratio REAL,
      flag INTEGER, day TEXT, at TEXT, doc TEXT, ref TEXT, secret TEXT)`,
  ],
});

const VALUES = {
  label: [
    "apple",
    "Apple",
    "a_b",
    "ÉCLAIR",
    "e\u0301clair",
    "İzmir",
    "Straße",
    "😀",
    "\uFF5E",
    "50%",
  ],
  big: ["9007199254740993", "9007199254740992", "-5", "10", "9"],
  price: ["10.10", "9.2", "-0.05", "0", "1234567890123.78"],
  ratio: [0.5, 0.25, -1.5, 1024],
  flag: [true, false],
  day: ["2026-03-28", "2026-03-29", "2026-03-30", "2026-04-01"],
  at: [
    "2026-03-28T23:00:00Z",
    "2026-03-28T23:00:00.5Z",
    "2026-03-29T23:59:59+02:00",
    "2026-03-31T22:30:00Z",
    "2025-10-26T22:30:00Z",
    "2025-12-31T23:00:00Z",
  ],
};
const NAMES = Object.keys(VALUES) as (keyof typeof VALUES)[];
const oneOf = <Value>(values: readonly Value[]) => fc.constantFrom(...values);

const row = fc.record(
  Object.fromEntries(NAMES.map((name) => [name, oneOf<unknown>([...VALUES[name], null])])),
);
const OPS = "eq ne gt gte lt lte in contains starts_with during is_null not_null".split(" ");
const PARTS: Record<string, unknown[]> = {
  label: ["APP", "é", "izm", "SS", "%"],
  at: ["2026-03-29"],
};
const filter = fc.tuple(oneOf(NAMES), oneOf(OPS)).chain(([column, op]) => {
  const value = oneOf<unknown>([...VALUES[column], ...(PARTS[column] ?? [])]);
  const given = op.endsWith("null")
    ? fc.constant(undefined)
    : op === "in"
      ? fc.array(value, { minLength: 1, maxLength: 3 })
      : value;
  return given.map((one) => ({ column, op, value: one }));
});
const filters = fc.array(filter, { maxLength: 2 });
const listing = fc.record({
  filters,
  columns: fc.uniqueArray(oneOf(["id", ...NAMES]), { minLength: 1 }),
  sort: oneOf([undefined, ...NAMES]),
  descending: fc.boolean(),
  limit: fc.integer({ min: 4, max: 30 }),
});
const PERIODS = ["day", "week", "month"].flatMap((span) => [`${span}(at)`, `${span}(day)`]);
const grouping = fc.record({
  filters,
  group_by: fc.uniqueArray(oneOf([...NAMES, ...PERIODS, "day(label)"]), { maxLength: 2 }),
  measures: fc.array(
    fc.record({
      fn: oneOf(["count", "count_distinct", "sum", "avg", "min", "max"]),
      column: oneOf(NAMES),
    }),
    { minLength: 1, maxLength: 2 },
  ),
  limit: fc.constant(100),
});

/** All rows that the cursors give, or the prompt of a refusal. */
async function walk(ask: (query: object) => Promise<any>, query: object) {
  const rows: unknown[] = [];
  try {
    for (let cursor; ;) {
      const page = await ask({ ...query, cursor });
      rows.push(...page.rows);
      if (!(cursor = page.next_cursor)) return { columns: page.columns, rows, total: page.total };
    }
  } catch (error) {
    return { refused: (error as Error).message };
  }
}

test("a collection and D1 answer alike", async () => {
  let stored: Record<string, unknown>[] = [];
  const read = fn({
    name: "read",
    effect: "read",
    labels: [],
    run: ({ offset }: { offset: number }) => stored.slice(offset, offset + 7),
  });
  const things = collection(read, {
    name: "things",
    description: "Things.",
    pages: { by: "offset", argument: "offset" },
    key: "id",
    columns: {
      id: "integer",
      label: "text",
      big: "bigint",
      price: "decimal(2)",
      ratio: "real",
      flag: "boolean",
      day: "date",
      at: "timestamp",
    },
  });
  const inMemory = (query: object) =>
    callMask(things, { ...query }, { headers: { "x-time-zone": "Europe/Berlin" } });
  const inD1 = (tool: string) => async (query: object) => {
    const { isError, text, data } = await db.client.call(tool, { table: "things", ...query });
    if (isError) throw new Error(text);
    return data;
  };

  let answered = 0;
  const queries = fc.array(fc.oneof(listing, grouping), { minLength: 20, maxLength: 20 });
  const property = fc.asyncProperty(
    fc.array(row, { maxLength: 25, size: "max" }),
    queries,
    async (rows, all) => {
      stored = rows.map((one, at) => ({ id: at + 1, ...one }));
      await db.query("DELETE FROM things");
      const literal = (value: unknown) =>
        typeof value === "string" ? `'${value}'` : String(value);
      const values = stored.map((one) => `('acme', ${Object.values(one).map(literal).join()})`);
      if (values.length > 0)
        await db.query(
          `INSERT INTO things (tenant_id, id, ${NAMES.join()}) VALUES ${values.join()}`,
        );
      for (const query of all) {
        const grouped = "measures" in query;
        const { total, ...ours } = await walk(inMemory, query);
        expect(ours, JSON.stringify(query)).toEqual(
          await walk(inD1(grouped ? "roomy_aggregate" : "roomy_find_rows"), query),
        );
        if (!ours.rows) continue;
        answered++;
        if (!grouped) expect(total).toBe(ours.rows.length);
      }
    },
  );
  await fc.assert(property, { seed: 16, numRuns: 20, endOnFailure: true });
  expect(answered).toBeGreaterThan(200);
});
