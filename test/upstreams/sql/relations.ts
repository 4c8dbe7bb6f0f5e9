import { beforeAll, describe, expect, onTestFinished, test } from "vitest";
import type { Db } from "./setup.ts";

const TABLES = [
  "CREATE TABLE boards (tenant_id text, id integer, name text, thing_id integer, above_id integer, pin text)",
  "CREATE TABLE cards (id integer, board_id integer, points integer)",
  "CREATE TABLE remarks (id integer, card_id integer, body text)",
  // Board 3 points at another tenant's rows, and the cards 5 and 6 have no board.
  `INSERT INTO boards VALUES ('acme', 1, 'one', 1, NULL, 'HIDDEN'), ('acme', 2, 'two', 2, 1, 'HIDDEN'),
    ('acme', 3, 'three', 77, 9, 'HIDDEN'), ('globex', 9, 'GLOBEX', 1, 1, 'HIDDEN')`,
  "INSERT INTO cards VALUES (1, 1, 1), (2, 1, 2), (3, 2, 4), (4, 3, 8), (5, NULL, 16), (6, 404, 32), (7, 9, 64)",
  "INSERT INTO remarks VALUES (1, 1, 'note a'), (2, 3, 'note b'), (3, 7, 'note GLOBEX'), (4, 6, 'note lost')",
];

const FOLDER = "abcdef00-0000-4000-8000-00000000000a";

/** The column types that let a database hold a value in another form than its parent's. */
export function relationTests(db: Db, types: { uuid: string; anyCase?: string; tenant: string }) {
  const rows = async (tool: string, args: object) => (await db.data(tool, args)).rows;
  const sum = (column: string) => [{ fn: "sum", column }];

  async function addBoard(tenant: string, id: number) {
    await db.query(`INSERT INTO boards (tenant_id, id, name) VALUES ('${tenant}', ${id}, 'twin')`);
    onTestFinished(async () => {
      await db.query("DELETE FROM boards WHERE name = 'twin'");
    });
  }

  describe("relations", () => {
    beforeAll(async () => {
      for (const statement of TABLES) await db.query(statement);
    });

    test("revenue by customer's plan, by month, is found from describe_table", async () => {
      const { data, text } = await db.client.call("describe_table", { table: "orders" });
      expect(data.columns.at(-1)).toMatchObject({
        name: "customer.<column>",
        description: expect.stringContaining("payment_plan"),
      });
      expect(text).toContain("month(created_at)");
      const plans = await db.query(
        "SELECT payment_plan FROM customers WHERE tenant_id = 'acme' AND id IN ('c1', 'c2', 'c3') ORDER BY id",
      );
      const [first, second, third] = plans.map((row) => row.payment_plan);
      const group_by = ["customer.payment_plan", "month(created_at)", "customer.country"];
      expect(
        await rows("aggregate", { table: "orders", group_by, measures: sum("total_cents") }),
      ).toEqual([
        [first, "2026-12", "US", 18156],
        [third, "2026-12", "CA", 14300],
        [second, "2026-11", "US", 6156],
      ]);
    });

    test("a child finds its parent in any spelling of the key", async () => {
      const { uuid, anyCase } = types;
      await db.query(
        `CREATE TABLE folders (tenant_id text, id ${uuid}, code ${anyCase ?? "text"}, name text)`,
      );
      await db.query(`CREATE TABLE files (id integer, folder_id ${uuid}, code text)`);
      await db.query(`INSERT INTO folders VALUES ('acme', '${FOLDER}', 'AB', 'mine')`);
      await db.query(`INSERT INTO files VALUES (1, '${FOLDER}', '${anyCase ? "ab" : "AB"}'),
        (2, '${FOLDER.toUpperCase()}', 'AB'), (3, '${FOLDER.replaceAll("-", "")}', 'AB'),
        (4, '${FOLDER.replace("a", "b")}', 'AB')`);
      expect(await rows("r_aggregate", { table: "files", group_by: ["folder.name"] })).toEqual([
        ["mine", 3],
      ]);
    });

    test("a parent's tenant column may have another type", async () => {
      await db.query(
        `CREATE TABLE notes (tenant_id ${types.tenant}, id integer, board_id integer)`,
      );
      await db.query("INSERT INTO notes VALUES ('acme', 1, 2)");
      expect(await rows("r_find_rows", { table: "notes", columns: ["board.name"] })).toEqual([
        ["two"],
      ]);
    });

    test("a parent is the caller's own, or null, and its columns are shown only on request", async () => {
      const columns = ["id", "thing.label", "thing.price", "above.name", "above.thing.at"];
      expect(await rows("r_find_rows", { table: "boards", columns })).toEqual([
        [1, "apple", "10.10", null, null],
        [2, "Banana", "9.20", "one", "2026-03-28T23:00:00.5Z"],
        [3, null, null, null, null],
      ]);
      expect((await db.data("r_find_rows", { table: "boards" })).columns).toEqual([
        "id",
        "name",
        "thing_id",
        "above_id",
      ]);
      const filters = [{ column: "thing.label", op: "contains", value: "globex" }];
      expect(await rows("r_aggregate", { table: "boards", filters })).toEqual([[0]]);
    });

    test("pages are filtered and sorted by a parent's column", async () => {
      const filters = [{ column: "board.name", op: "ne", value: "none" }];
      const args = {
        table: "cards",
        columns: ["id"],
        filters,
        sort: "board.thing.price",
        limit: 1,
      };
      const found = [];
      let cursor;
      do {
        const page = await db.data("r_find_rows", { ...args, cursor });
        found.push(...page.rows.flat());
        cursor = page.next_cursor;
      } while (cursor);
      expect(found).toEqual([3, 1, 2, 4]);
    });

    test("a parent's hidden column is as one that does not exist, and a miss names a path", async () => {
      for (const column of ["board.pin", "board.tenant_id"])
        expect(await db.error("r_aggregate", { table: "cards", group_by: [column] })).toContain(
          `cards has no column "${column}"`,
        );
      expect(
        await db.error("aggregate", { table: "orders", group_by: ["customers.country"] }),
      ).toContain("Nearest: customer.country");
    });

    test("a parent's column that is not stored as its type is named", async () => {
      const filters = [{ column: "thing.secret", op: "gt", value: 1 }];
      expect(await db.error("r_aggregate", { table: "boards", filters })).toContain(
        "thing.secret that is not stored as integer",
      );
    });

    test("a parent's column is not added up once for each child", async () => {
      const table = "cards";
      for (const fn of ["sum", "avg"])
        expect(
          await db.error("r_aggregate", { table, measures: [{ fn, column: "board.thing.price" }] }),
        ).toContain("Aggregate the table things");
      const measures = [
        { fn: "max", column: "board.thing.price" },
        { fn: "count_distinct", column: "board.name" },
      ];
      expect(await rows("r_aggregate", { table, measures })).toEqual([["10.10", 3]]);
    });

    test("a parent's key that is not unique is an error, and multiplies no row", async () => {
      const args = { table: "boards", group_by: ["above.name"] };
      await addBoard("globex", 1);
      expect(await rows("r_aggregate", args)).toEqual([
        [null, 2],
        ["one", 1],
      ]);
      await addBoard("acme", 1);
      expect(await db.error("r_aggregate", args)).toContain("two rows of boards");
      expect(await db.error("r_find_rows", { table: "boards", columns: ["above.name"] })).toContain(
        "two rows of boards",
      );
    });

    test("a child takes its tenant through its parent, and a grandchild through both", async () => {
      const total = { table: "cards", measures: sum("points") };
      expect(await rows("r_aggregate", total)).toEqual([[15]]);
      const search = {
        table: "remarks",
        text: "note",
        breadth: "wide",
        columns: ["body", "card.board.name"],
      };
      expect(await rows("r_search_text", search)).toEqual([
        ["note a", "one"],
        ["note b", "two"],
      ]);
      const globex = await db.connect({ "x-tenant-id": "globex" });
      onTestFinished(globex.close);
      expect((await globex.call("r_aggregate", total)).data.rows).toEqual([[64]]);
      expect((await globex.call("r_search_text", search)).data.rows).toEqual([
        ["note GLOBEX", "GLOBEX"],
      ]);
    });

    test("a child whose parent's key is in two tenants is shown to neither", async () => {
      await addBoard("initech", 9);
      expect(await rows("r_aggregate", { table: "cards" })).toEqual([[4]]);
      await addBoard("acme", 9);
      for (const table of ["cards", "remarks"])
        expect(await db.error("r_find_rows", { table })).toContain("two rows of boards");
    });
  });
}
