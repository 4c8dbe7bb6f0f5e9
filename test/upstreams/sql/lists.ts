import { beforeAll, describe, expect, onTestFinished, test } from "vitest";
import type { Db } from "./setup.ts";

interface Dialect {
  create: string;
  /** A list of one null. */
  onlyNull: string;
  /** Each makes `sizes` hold something other than a list of numbers, and then undoes that. */
  spoil: [change: string, undo: string][];
}

export const D1_LISTS: Dialect = {
  create:
    "CREATE TABLE lists (id INTEGER, tags TEXT, sizes TEXT, prices TEXT, flags TEXT, times TEXT)",
  onlyNull: "[null]",
  spoil: ["1,2", "3", '["x"]'].map((value) => [
    `UPDATE lists SET sizes = '${value}' WHERE id = 4`,
    "UPDATE lists SET sizes = NULL WHERE id = 4",
  ]),
};

export const POSTGRES_LISTS: Dialect = {
  create:
    "CREATE TABLE lists (id int, tags varchar[], sizes bigint[], prices numeric[], flags boolean[], times timestamptz[])",
  onlyNull: "{NULL}",
  spoil: ["text[]", "text"].map((type) => [
    `ALTER TABLE lists ALTER sizes TYPE ${type}`,
    "ALTER TABLE lists ALTER sizes TYPE bigint[] USING sizes::bigint[]",
  ]),
};

const table = "lists";
const NONE = { tags: null, sizes: null, prices: null, flags: null, times: null };
const ODD = 'a "b", {c} \\';
const ROWS = [
  {
    id: 1,
    tags: ["bug", "Été", "bug"],
    sizes: ["9007199254740993", "9"],
    prices: ["10.10", "9.20"],
    flags: [true, false],
    times: ["2026-03-31T22:30:00.5Z", "2026-04-02T00:00:00Z"],
  },
  {
    ...NONE,
    id: 2,
    tags: ["bug", ODD, "NULL"],
    sizes: ["10"],
    prices: ["10.10"],
    times: ["2026-03-31T21:30:00Z"],
  },
  { id: 3, tags: [], sizes: [], prices: [], flags: [], times: [] },
  { ...NONE, id: 4 },
];

export function listTests(db: Db, { create, onlyNull, spoil }: Dialect) {
  const rows = async (tool: string, args: object) => (await db.data(tool, { table, ...args })).rows;

  describe("lists", () => {
    beforeAll(async () => {
      await db.query(create);
      for (const row of ROWS) expect((await db.data("add_lists", row)).rows).toEqual([row]);
      await db.query(`UPDATE lists SET tags = '${onlyNull}' WHERE id = 3`);
    });

    test("a list is read as it was written, and a parameter must be one", async () => {
      const { columns, rows: found } = await db.data("r_find_rows", { table });
      expect(found).toEqual(ROWS.map((row: any) => columns.map((name: string) => row[name])));
      expect((await db.data("r_describe_table", { table })).columns[1].type).toBe("text[] or null");
      expect(await db.error("add_lists", { ...NONE, id: 5, tags: "bug" })).toContain(
        "tags must be a list",
      );
      expect(await db.error("add_lists", { ...NONE, id: 5, sizes: ["x"] })).toContain(
        "sizes must be a whole number",
      );
    });

    test.each([
      ["tags", "contains", "ÉTÉ", [1]],
      ["tags", "contains", "bu", []],
      ["tags", "starts_with", "BU", [1, 2]],
      ["tags", "eq", ODD, [2]],
      ["tags", "ne", "Été", [2, 3, 4]],
      ["tags", "in", ["NULL", "Été"], [1, 2]],
      ["tags", "is_null", undefined, [3, 4]],
      ["tags", "not_null", undefined, [1, 2]],
      ["sizes", "contains", "9007199254740992", []],
      ["sizes", "lt", 10, [1]],
      ["prices", "contains", 9.2, [1]],
      ["flags", "eq", false, [1]],
      ["times", "during", "2026-04-01", [1]],
    ])("%s %s %j", async (column, op, value, ids) => {
      const filters = [{ column, op, value }];
      expect((await rows("r_find_rows", { columns: ["id"], filters })).flat()).toEqual(ids);
    });

    test("a row counts once in the group of each member", async () => {
      const measures = [{ fn: "sum", column: "id" }];
      const by = (...group_by: string[]) =>
        rows("r_aggregate", { group_by, measures, order: "group" });
      expect(await by("tags")).toEqual([
        ["NULL", 2],
        [ODD, 2],
        ["bug", 3],
        ["Été", 1],
        [null, 7],
      ]);
      expect(await by("sizes")).toEqual([
        ["9", 1],
        ["10", 2],
        ["9007199254740993", 1],
        [null, 7],
      ]);
      expect(await by("month(times)")).toEqual([
        ["2026-03", 2],
        ["2026-04", 1],
        [null, 7],
      ]);
      expect(await by("flags", "prices")).toEqual([
        [false, "9.20", 1],
        [false, "10.10", 1],
        [true, "9.20", 1],
        [true, "10.10", 1],
        [null, "10.10", 2],
        [null, null, 7],
      ]);
    });

    test("a list can be counted and searched, but not sorted or added", async () => {
      expect(await rows("r_aggregate", { measures: [{ fn: "count", column: "tags" }] })).toEqual([
        [2],
      ]);
      expect(await rows("r_search_text", { text: "été", columns: ["id"] })).toEqual([[1]]);
      expect(await db.error("r_find_rows", { table, sort: "tags" })).toContain("tags is a list");
      expect(
        await db.error("r_aggregate", { table, measures: [{ fn: "sum", column: "sizes" }] }),
      ).toContain("sizes is a list");
    });

    test.each(spoil)("a list that is stored otherwise is an error: %s", async (change, undo) => {
      await db.query(change);
      onTestFinished(async () => {
        await db.query(undo);
      });
      for (const args of [
        { filters: [{ column: "sizes", op: "gt", value: 9 }] },
        { group_by: ["sizes"] },
      ])
        expect(await db.error("r_aggregate", { table, ...args })).toMatch(
          /sizes that is not stored as|is no array/,
        );
    });
  });
}
