import * as fc from "fast-check";
import { expect, test } from "vitest";
import { blank, VALUES } from "./forms.ts";
import type { Form, Name, Value } from "./forms.ts";
import type { Db } from "./setup.ts";

type Row = { id: number; value: Value | null };
type Question = [tool: string, args: object, expected: unknown[][]];

const OPS: Record<string, (difference: number) => boolean> = {
  eq: (difference) => difference === 0,
  ne: (difference) => difference !== 0,
  gt: (difference) => difference > 0,
  gte: (difference) => difference >= 0,
  lt: (difference) => difference < 0,
  lte: (difference) => difference <= 0,
};

/** What is asked of a table, with the answers worked out in memory. */
function questions(column: Name, rows: Row[], op: string, value: Value, descending: boolean) {
  const rank = (of: Value) => (VALUES[column] as Value[]).indexOf(of);
  const ids = (list: Row[]) => list.map(({ id }) => [id]);
  const nulls = rows.filter((row) => row.value === null);
  const sorted = rows
    .filter((row) => row.value !== null)
    .sort((a, b) => rank(a.value!) - rank(b.value!));
  const values = sorted.map((row) => row.value!);
  const distinct = [...new Set(values)];
  const matching = rows.filter((row) =>
    row.value === null ? op === "ne" : OPS[op]!(rank(row.value) - rank(value)),
  );
  const filters = [{ column, op, value }];
  const ordered = descending
    ? [...sorted.toReversed(), ...nulls.toReversed()]
    : [...sorted, ...nulls];
  const measure = (fn: string, expected: unknown): Question => [
    "f_aggregate",
    { measures: [{ fn, column }] },
    [[expected]],
  ];
  const groups = distinct.map((one) => [one, values.filter((other) => other === one).length]);
  const all: Question[] = [
    ["f_aggregate", { filters }, [[matching.length]]],
    ["f_find_rows", { filters, columns: ["id"] }, ids(matching)],
    ["f_find_rows", { sort: column, descending, columns: ["id"], limit: 3 }, ids(ordered)],
    ["f_find_rows", { columns: [column] }, rows.map((row) => [row.value])],
    [
      "f_aggregate",
      { group_by: [column], order: "group" },
      nulls.length > 0 ? [...groups, [null, nulls.length]] : groups,
    ],
    measure("count", values.length),
    measure("count_distinct", distinct.length),
  ];
  if (column !== "flag")
    all.push(measure(descending ? "max" : "min", values.at(descending ? -1 : 0) ?? null));
  if (["big", "price", "ratio"].includes(column) && values.length > 0) {
    const sum =
      values.reduce<number>((total, one) => total + Math.round(Number(one) * 100), 0) / 100;
    all.push(
      measure("sum", column === "ratio" ? sum : sum.toFixed(column === "price" ? 2 : 0)),
      measure("avg", expect.closeTo(sum / values.length, 8)),
    );
  }
  if (column === "at") {
    const day = ids(rows.filter((row) => String(row.value).startsWith("2026-03-29")));
    const during = [{ column, op: "during", value: "2026-03-29" }];
    all.push(
      ["f_find_rows", { filters: during, columns: ["id"] }, day],
      ["window", { from: "2026-03-29T00:00:00Z", to: "2026-03-30T00:00:00Z" }, day],
    );
  }
  return all;
}

const cases = ({ column, writers }: Form) => {
  const value = fc.constantFrom<Value>(...VALUES[column]);
  const cell = fc.tuple(fc.option(value, { freq: 8 }), fc.constantFrom(...writers));
  return fc.record({
    cells: fc.array(cell, { minLength: 4, maxLength: 7 }),
    op: fc.constantFrom(...Object.keys(OPS)),
    value,
    descending: fc.boolean(),
    indexed: fc.boolean(),
  });
};

export function storedFormsTest(db: Db, forms: Form[]) {
  test("however a time, boolean or number is stored, the answer is right or an error names the column", async () => {
    const client = await db.connect({ "x-time-zone": "UTC" });
    /** All pages, or the error of the first that fails. */
    async function ask(tool: string, args: object): Promise<{ rows: unknown[]; error?: string }> {
      const { data, text, isError } = await client.call(tool, { table: "forms", ...args });
      if (isError) return { rows: [], error: text };
      const rest = data.next_cursor && (await ask(tool, { ...args, cursor: data.next_cursor }));
      return { ...rest, rows: [...data.rows.map(Object.values), ...(rest?.rows ?? [])] };
    }
    for (const [seed, form] of forms.entries()) {
      const { column, type, supported } = form;
      const samples = await fc.sample(cases(form), { seed, numRuns: supported ? 2 : 1 });
      for (const { cells, op, value, descending, indexed } of samples) {
        const stored = cells.map(([one, write]) => (one === null ? undefined : write(one)));
        const rows = cells.map(([one, write], id) => ({
          id,
          value: stored[id] === undefined || write === blank ? null : one,
        }));
        const setup = `DROP TABLE IF EXISTS forms; CREATE TABLE forms (id integer PRIMARY KEY, ${column} ${type});
          ${indexed ? `CREATE INDEX by_value ON forms (${column});` : ""}
          INSERT INTO forms VALUES ${stored.map((sql = "NULL", id) => `(${id}, ${sql})`).join()}`;
        await db.query(setup);
        const asked = questions(column, rows, op, value, descending).filter(
          // PostgreSQL itself refuses a statement that compares two types.
          ([tool]) => tool !== "window" || supported || type === type.toUpperCase(),
        );
        const answers = await Promise.all(asked.map(([tool, args]) => ask(tool, args)));
        for (const [at, [tool, args, expected]] of asked.entries()) {
          const { rows: found, error } = answers[at]!;
          const context = `${setup}\n${tool} ${JSON.stringify(args)}\n${error}`;
          const named = new RegExp(`(value in|column) ${column} that is not stored as`);
          const excused = !supported && named.test(error ?? "");
          expect(excused ? undefined : error, context).toBeUndefined();
          // The pages before an error must be right too.
          expect(found, context).toEqual(excused ? expected.slice(0, found.length) : expected);
        }
      }
    }
  }, 180_000);
}
