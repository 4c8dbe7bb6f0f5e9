import { expect, test } from "vitest";
import type { Db } from "./setup.ts";

const table = "things";
const MIB = 2 ** 20;
const series = (count: number) =>
  `(WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ${count}) SELECT i FROM n) AS n`;

/** `repeat` gives SQL for a text repeated, and `asJson` follows text that goes in a JSON column. */
export function largeTests(db: Db, repeat: (text: string, times: number) => string, asJson = "") {
  async function fill(count: number, column: string, value: string) {
    await db.query("DELETE FROM things");
    await db.query(
      `INSERT INTO things (tenant_id, id, ${column}) SELECT 'acme', i, ${value} FROM ${series(count)}`,
    );
  }
  const six = (tool: string, args?: object) =>
    Promise.all(Array.from({ length: 6 }, () => db.client.call(tool, args)));

  test.each([
    ["x", 65_000],
    ['"😀', 65_000],
    ["x", 1_500_000],
  ])("a row with %s × %i is whole, and its text is shortened and marked", async (text, times) => {
    const doc = `('["' || ${repeat("y", 200_000)} || '"]')${asJson}`;
    await db.query(`UPDATE things SET label = ${repeat(text, times)}, doc = ${doc} WHERE id = 1`);
    const { rows, note } = await db.data("roomy_find_rows", { table, limit: 1 });
    const [id, label, big, , , , , at, json, ref] = rows[0];
    expect([id, big, at, ref]).toEqual([1, "9007199254740993", "2026-03-28T23:00:00.5Z", null]);
    expect(label.startsWith(text.repeat(1000)) && label.isWellFormed()).toBe(true);
    expect([label.slice(-6), json.slice(0, 4), json.slice(-6)]).toEqual([
      "…[cut]",
      '["yy',
      "…[cut]",
    ]);
    expect(note).toContain("label, doc are shortened");
    const small = await db.data("t_find_rows", { table, limit: 1 });
    expect([small.rows[0].length, small.rows[0][7], small.has_more]).toEqual([10, at, true]);
    expect(small.note).toContain("shortened");
  });

  test("over 100 texts of 1.5 MB, six calls at once get a page or a refusal", async () => {
    await fill(100, "label", repeat("x", 1_500_000));
    for (const { data } of await six("t_find_rows", { table, limit: 100 })) {
      expect(data).toMatchObject({ has_more: true, note: expect.stringContaining("shortened") });
      const next = await db.data("t_find_rows", { table, limit: 100, cursor: data.next_cursor });
      expect(next.rows[0][0]).toBe(data.rows.at(-1)[0] + 1);
    }
    for (const { text } of await six("labels")) expect(text).toContain("too large");
    const text = await db.error("touch");
    expect(text).toContain("too large");
    expect(text).not.toContain("may have");
    expect(await db.query("SELECT id FROM things WHERE big = 0")).toEqual([]);
  });

  test("groups of long texts are shortened, and those left out are stated", async () => {
    await fill(40, "label", `i || ${repeat("x", 200_000)}`);
    const data = await db.data("t_aggregate", { table, group_by: ["label"], limit: 100 });
    expect(data).toMatchObject({ has_more: true, note: expect.stringContaining("shortened") });
    expect(data.rows[0][1]).toBe(1);
  });

  test.each([
    ["text", "labels", 900, "label", repeat("x", 4600)],
    ["two-byte text", "labels", 4, "label", `'€' || ${repeat("x", MIB - 100)}`],
    ["escaped text", "labels", 4, "label", repeat("\u0001", MIB - 100)],
    ["JSON", "docs", 900, "doc", `('[' || ${repeat("{}, ", 285)} || '{}]')${asJson}`],
    ["small rows", "ids", 190_000, "big", "0"],
  ])(
    "six reads at once of %s at the size limit are answered",
    async (_, tool, count, column, value) => {
      await fill(count, column, value);
      for (const { isError, text } of await six(tool))
        expect(isError, text.slice(0, 200)).toBeFalsy();
      await db.query(`INSERT INTO things (tenant_id, id, ${column})
      SELECT tenant_id, -id, ${column} FROM things WHERE id <= ${Math.ceil(count / 20)}`);
      expect(await db.error(tool)).toContain("too large");
    },
  );

  test("six writes at once that return as much as they may are answered", async () => {
    await fill(100, "label", repeat("x", 41_900));
    for (const { isError, text } of await six("touch"))
      expect(isError, text.slice(0, 200)).toBeFalsy();
  });

  test("a read keeps its order", async () => {
    const { rows } = await db.data("labels");
    expect(rows.map(({ id }: { id: number }) => id)).toEqual([7, 6, 5, 4, 3, 2, 1]);
  });
}
