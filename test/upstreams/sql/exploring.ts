import { expect, test } from "vitest";
import type { Db } from "./setup.ts";

const table = "things";

export function exploringTests(db: Db) {
  /** Follows the cursor to the end. */
  async function ids(args: object, tool = "t_find_rows", limit = 2) {
    const found: number[] = [];
    let cursor;
    do {
      const page = await db.data(tool, { table, columns: ["id"], ...args, limit, cursor });
      found.push(...page.rows.map((row: number[]) => row[0]));
      cursor = page.next_cursor;
      expect(page.has_more).toBe(cursor !== undefined);
      expect(cursor?.length ?? 0).toBeLessThan(60);
    } while (cursor);
    return found;
  }

  test("users by campaign source, last month: from discovery alone, and equal to SQL", async () => {
    const now = new Date();
    const month = (offset: number, ms = 0) =>
      new Date(Date.UTC(now.getUTCFullYear(), now.getUTCMonth() + offset) + ms).toISOString();
    const times = [month(-1, -1), month(-1), month(-1, 5e8), month(0, -1), month(0)];
    const rows = Array.from({ length: 37 }, (_, n) => {
      const source = ["'search'", "'social'", "NULL", "'search'"][n % 4];
      return `('${n % 7 ? "acme" : "globex"}', 'n${n}', 'N', 'n${n}', 'US', ${source}, 'annual', NULL, '${times[n % 5]}')`;
    });
    await db.query(`INSERT INTO customers VALUES ${rows.join()}`);

    const { call, tools } = await db.connect({ "x-time-zone": "UTC" });
    const { tables } = (await call("list_tables")).data;
    const users = tables.find(({ description }: any) => /users/.test(description)).name;
    const { columns } = (await call("describe_table", { table: users })).data;
    const source = columns.find(({ description }: any) => /campaign/.test(description)).name;
    const time = columns.find(({ type }: any) => type === "timestamp").name;
    expect(JSON.stringify(tools.find(({ name }: any) => name === "aggregate"))).toContain(
      "last_month",
    );
    const filters = [{ column: time, op: "during", value: "last_month" }];
    const { data } = await call("aggregate", { table: users, group_by: [source], filters });

    const expected = await db.query(`SELECT campaign_source, count(*) AS n FROM customers
      WHERE tenant_id = 'acme' AND created_at >= '${month(-1)}' AND created_at < '${month(0)}'
      GROUP BY 1 ORDER BY 2 DESC, 1 NULLS LAST`);
    expect(expected.length).toBeGreaterThanOrEqual(3);
    expect(data.rows).toEqual(expected.map((row) => [row.campaign_source, Number(row.n)]));
  });

  test.each([
    ["label", [5, 2, 7, 1, 4, 3, 6], [4, 1, 7, 2, 5, 6, 3]],
    ["big", [4, 5, 6, 7, 2, 1, 3], [1, 2, 7, 6, 5, 4, 3]],
    ["price", [4, 7, 2, 1, 6, 5, 3], [5, 6, 1, 2, 7, 4, 3]],
    ["ratio", [1, 5, 2, 4, 7, 3, 6], [7, 4, 2, 5, 1, 6, 3]],
    ["flag", [2, 6, 1, 4, 5, 3, 7], [5, 4, 1, 6, 2, 7, 3]],
    ["at", [6, 2, 1, 5, 4, 3, 7], [4, 5, 1, 2, 6, 7, 3]],
  ])("pages by %s in both directions, with nulls last", async (sort, up, down) => {
    expect(await ids({ sort }, "t_find_rows", 1)).toEqual(up);
    expect(await ids({ sort, descending: true })).toEqual(down);
  });

  test("a cursor holds while rows come and go, and fits only its own query", async () => {
    const args = { table, columns: ["id"], limit: 2 };
    const cursor = (await db.data("t_find_rows", args)).next_cursor;
    await db.query("DELETE FROM things WHERE id <= 2");
    expect((await db.data("t_find_rows", { ...args, cursor })).rows).toEqual([[3], [4]]);
    expect(await db.error("t_find_rows", { ...args, cursor, descending: true })).toContain(
      "another query",
    );
    expect(await db.error("t_find_rows", { ...args, cursor: "page 2" })).toContain(
      "exactly as it came",
    );
  });

  test("a key that is not unique is an error where paging would skip a row", async () => {
    expect(await db.error("twice_find_rows", { table, limit: 2 })).toContain(
      "Two rows of things have the same key (secret)",
    );
    expect(await ids({}, "twice_find_rows", 7)).toHaveLength(7);
  });

  test.each([
    ["null_find_rows", { sort: "label" }],
    ["null_find_rows", { sort: "label", descending: true }],
    ["null_key_find_rows", {}],
    ["null_key_find_rows", { descending: true }],
  ])("a null in a column without ? is an error, not a skipped row: %s %j", async (tool, args) => {
    let page;
    do {
      const cursor: unknown = page?.data.next_cursor;
      page = await db.client.call(tool, { table, columns: ["id"], ...args, limit: 2, cursor });
    } while (page.data?.has_more);
    expect(page.text).toMatch(/null in .*label/);
    const filters = [{ column: "label", op: "not_null" }];
    expect(await ids({ ...args, filters }, tool)).toHaveLength(5);
  });

  test("ne matches a null in a column without ?", async () => {
    const filters = [{ column: "label", op: "ne", value: "apple" }];
    expect(await ids({ filters }, "null_find_rows")).toEqual([2, 3, 4, 5, 6, 7]);
  });

  test("large rows make shorter pages, and none is skipped", async () => {
    await db.query(`UPDATE things SET label = '${"x".repeat(12_000)}'`);
    expect(await ids({ columns: ["id", "label"] }, "t_find_rows", 100)).toEqual([
      1, 2, 3, 4, 5, 6, 7,
    ]);
  });

  test.each([
    ["label", "eq", "apple", [1]],
    ["label", "ne", "apple", [2, 3, 4, 5, 6, 7]],
    ["label", "contains", "APPLE", [1, 5, 7]],
    ["label", "contains", "%", [4]],
    ["label", "contains", "_", [7]],
    ["label", "starts_with", "éclair", [4]],
    ["label", "is_null", undefined, [3, 6]],
    ["big", "gt", "9007199254740992", [1]],
    ["price", "in", [10.1, "-0.05"], [1, 4, 6]],
    ["price", "gt", "1234567890123456.77", [5]],
    ["ratio", "eq", 0.1, [1, 5]],
    ["flag", "eq", false, [2, 6]],
    ["day", "lte", "2026-03-29", [1, 2, 5]],
    ["day", "lt", "today", [1, 2, 4, 5]],
    // In Berlin that day has 23 hours.
    ["at", "during", "2026-03-29", [1, 2, 5]],
    ["at", "lte", "2026-03-29", [1, 2, 5, 6]],
    ["at", "gt", "2026-03-29T00:00:00+01:00", [1, 4, 5]],
  ])("%s %s %j", async (column, op, value, expected) => {
    expect(await ids({ filters: [{ column, op, value }] })).toEqual(expected);
  });

  test("sums are exact, and averages and extremes are the same everywhere", async () => {
    const of = async (fn: string, ...columns: string[]) => {
      const measures = columns.map((column) => ({ fn, column }));
      const filters = [{ column: "id", op: "lt", value: 7 }];
      return (await db.data("t_aggregate", { table, measures, filters })).rows[0];
    };
    expect(await of("sum", "id", "big", "price", "ratio")).toEqual([
      21,
      "18014398509481982",
      "1234567890123486.13",
      0.7,
    ]);
    expect(await of("avg", "id", "ratio")).toEqual([3.5, 0.175]);
    expect(await of("min", "label", "price", "at")).toEqual([
      "Apple",
      "-0.05",
      "2026-03-28T22:59:59Z",
    ]);
    expect(await of("count_distinct", "label", "price")).toEqual([4, 4]);
    const measures = [{ fn: "avg", column: "id" }];
    expect(
      await db.data("t_aggregate", { table, group_by: ["price"], measures, limit: 3 }),
    ).toMatchObject({
      columns: ["price", "avg(id)"],
      rows: [
        ["0.00", 7],
        ["1234567890123456.78", 5],
        ["-0.05", 4],
      ],
      has_more: true,
    });
  });

  test("a sum of reals keeps 15 digits", async () => {
    await db.query(
      "UPDATE things SET ratio = CASE WHEN id = 1 THEN 1234567890123.45 ELSE 0.01 END",
    );
    const measures = [{ fn: "sum", column: "ratio" }];
    expect((await db.data("t_aggregate", { table, measures })).rows).toEqual([[1234567890123.51]]);
  });

  test("the search widens step by step", async () => {
    const search = (text: string, breadth?: string) => ids({ text, breadth }, "t_search_text");
    const note = async (text: string, breadth?: string) =>
      (await db.data("t_search_text", { table, text, breadth })).note;
    expect(await search("APPLE")).toEqual([1, 5]);
    expect(await note("pie apple")).toContain('"medium"');
    expect(await search("pie apple", "medium")).toEqual([7]);
    expect(await note("pie banana", "medium")).toContain('"wide"');
    expect(await search("pie banana", "wide")).toEqual([2, 7]);
    expect(await note("hidden globex", "wide")).toContain("other words");
  });

  test.each([
    ["istanbul", "İstanbul", "ISTANBUL", "I\u0307stanbul", "ıstanbul"],
    ["école", "e\u0301cole", "E\u0301COLE", "ÉCOLE"],
    ["straße", "STRASSE", "STRAẞE"],
    ["οδός", "ΟΔΌΣ", "ΟΔΌΣ".normalize("NFD")],
    ["Việt", "VIỆT".normalize("NFD")],
    ["한국", "한국".normalize("NFD")],
  ])("a search for any spelling of %s finds all", async (...spellings) => {
    for (const [at, label] of spellings.entries())
      await db.query(`UPDATE things SET label = '${label}' WHERE id = ${at + 1}`);
    const all = spellings.map((_, at) => at + 1);
    for (const text of spellings) {
      expect(await ids({ text }, "t_search_text", 9), text).toEqual(all);
      const filters = [{ column: "label", op: "contains", value: text }];
      expect(await ids({ filters }, "t_find_rows", 9), text).toEqual(all);
    }
  });

  test("a query at the limits of filters, values and words gets an answer", async () => {
    const times = (day: number) =>
      Array.from({ length: 49 }, (_, at) => `2026-03-${day}T22:59:${at + 11}Z`);
    const lists = [28, 29].map((day) => ({ column: "at", op: "in", value: times(day) }));
    const rest = Array.from({ length: 18 }, () => ({ column: "price", op: "gt", value: 0 }));
    expect(await ids({ filters: [lists[0], ...rest], sort: "at" })).toEqual([6]);
    expect(await ids({ filters: [...lists, ...rest], sort: "at" })).toEqual([]);
    const text = "съешь ещё этих мягких французских булок выпей чаю";
    expect(await ids({ text, breadth: "wide" }, "t_search_text")).toEqual([]);
  });

  test("an unknown column gets the nearest names, and a hidden one is unknown everywhere", async () => {
    const customers = { table: "customers" };
    expect(await db.error("find_rows", { ...customers, sort: "campain" })).toContain(
      "Nearest: campaign_source",
    );
    expect(await db.error("find_rows", { ...customers, sort: "internal_note" })).not.toContain(
      "internal_notes",
    );
    for (const column of ["internal_notes", "tenant_id", "rowid"]) {
      for (const [tool, args] of [
        ["find_rows", { columns: [column] }],
        ["find_rows", { sort: column }],
        ["find_rows", { filters: [{ column, op: "not_null" }] }],
        ["search_text", { text: "a", columns: [column] }],
        ["aggregate", { group_by: [column] }],
        ["aggregate", { measures: [{ fn: "count", column }] }],
      ] as const)
        expect(await db.error(tool, { ...customers, ...args })).toContain(
          `has no column "${column}"`,
        );
    }
    expect(await db.error("find_rows", { table: "support_codes" })).toContain("customers");
  });
}
