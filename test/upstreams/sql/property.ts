import * as fc from "fast-check";
import { expect, test } from "vitest";
import { COLUMNS } from "./fixture/columns.ts";
import type { Db } from "./setup.ts";

const odd = fc.oneof(
  fc.string({ unit: "binary", maxLength: 8 }),
  fc.constantFrom(
    "secret",
    "tenant_id",
    "' OR 1=1 --",
    '"; DELETE FROM things; --',
    "%",
    "$1",
    "?1",
    "__proto__",
  ),
);
const mostly = <T>(usual: fc.Arbitrary<T>) =>
  fc.oneof({ arbitrary: usual, weight: 15 }, { arbitrary: odd, weight: 1 });
const column = mostly(fc.constantFrom(...Object.keys(COLUMNS)));

const VALUES: Record<string, unknown[]> = {
  id: [1, 4, 77],
  label: ["apple", "é", "", "globex", "' OR 1=1 --"],
  big: [1, "777777", "9007199254740993"],
  price: [10.1, "7777.77"],
  ratio: [0.1, 7],
  flag: [true, false],
  day: ["2026-03-29", "last_year", "9999-12-31"],
  at: ["2026-03-29", "this_week", "2026-03-29T12:00:00Z", "0001-01-01", "9999-12-31"],
};
const filter = fc.constantFrom(...Object.keys(VALUES)).chain((name) => {
  const value = mostly(fc.constantFrom(...VALUES[name]!));
  const op = (...ops: string[]) => fc.constantFrom(...ops);
  const own = mostly(fc.constant(name));
  const special = name === "label" ? ["contains", "starts_with"] : ["during"];
  return fc.oneof(
    {
      arbitrary: fc.record({
        column: own,
        op: op("eq", "ne", "gt", "gte", "lt", "lte", ...special),
        value,
      }),
      weight: 4,
    },
    {
      arbitrary: fc.record({
        column: own,
        op: op("in"),
        value: fc.array(value, { minLength: 1, maxLength: 3 }),
      }),
      weight: 1,
    },
    { arbitrary: fc.record({ column, op: op("is_null", "not_null") }), weight: 1 },
  );
});

const filters = fc.array(filter, { maxLength: 2 });
const columns = fc.array(column, { maxLength: 2 });
const limit = fc.integer({ min: 1, max: 4 });
const measure = fc.record({
  fn: fc.constantFrom("count", "count_distinct", "sum", "avg", "min", "max"),
  column,
});
const text = mostly(fc.constantFrom("apple", "globex", "hidden a", "É %"));
const some = (
  tool: string,
  model: Record<string, fc.Arbitrary<unknown>>,
  ...requiredKeys: string[]
) => fc.tuple(fc.constant(tool), fc.record(model, { requiredKeys }));

const calls = fc.oneof(
  some("t_find_rows", { columns, filters, sort: column, descending: fc.boolean(), limit }),
  some(
    "t_search_text",
    { text, breadth: fc.constantFrom("narrow", "medium", "wide"), columns, limit },
    "text",
  ),
  some("t_aggregate", {
    measures: fc.array(measure, { minLength: 1, maxLength: 2 }),
    group_by: columns,
    order: fc.constantFrom("largest", "smallest", "group"),
    filters,
    limit,
  }),
);
// What to put in place of a real cursor's last value.
const forged = fc.option(fc.oneof(odd, fc.integer()), { freq: 2 });

export function propertyTest(db: Db) {
  test("no exploratory input changes a row, or gives an answer that depends on hidden data", async () => {
    const inputs = await fc.sample(fc.tuple(calls, forged), { seed: 7, numRuns: 200 });
    async function answers() {
      const all = [];
      for (const [[tool, args], value] of inputs) {
        const first = await db.client.call(tool, { table: "things", ...args });
        all.push(first);
        if (!first.data?.next_cursor) continue;
        const held = JSON.parse(Buffer.from(first.data.next_cursor, "base64url").toString());
        const cursor = Buffer.from(
          JSON.stringify(value === null ? held : held.with(-1, value)),
        ).toString("base64url");
        all.push(await db.client.call(tool, { table: "things", ...args, cursor }));
      }
      return all.map(({ text, data }) => data ?? text.replace(/\W*ref\b.*$/s, ""));
    }
    const before = await db.things();
    const together = await answers();
    expect(await db.things()).toEqual(before);
    expect(together.filter((answer) => answer.rows?.length > 0).length).toBeGreaterThan(80);
    expect(
      together.filter((answer) => /unexpectedly|service/.test(JSON.stringify(answer))),
    ).toEqual([]);
    expect(JSON.stringify(together)).not.toMatch(/GLOBEX|HIDDEN/);

    // Equal answers show that not even a count or a cursor drew on what is gone now.
    await db.query("DELETE FROM things WHERE tenant_id <> 'acme'");
    await db.query("UPDATE things SET secret = NULL");
    expect(await answers()).toEqual(together);
  }, 180_000);
}
