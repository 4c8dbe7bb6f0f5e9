import { expect, test, vi } from "vitest";
import { resolveWindow } from "../../../shared/compose/time-window.ts";
import { CLIENTS } from "../../support/clients.ts";
import { COLUMNS } from "./fixture/columns.ts";
import type { Db } from "./setup.ts";

const NULLS = Object.fromEntries(Object.keys(COLUMNS).map((name) => [name, null]));

export const TICKET = { ticket: "A1", feeling: "glad", count: 2, body: "Hi" };

export function operationTests(db: Db) {
  const plans = async () =>
    (await db.query("SELECT payment_plan FROM customers WHERE id = 'c1' ORDER BY tenant_id")).map(
      (row) => row.payment_plan,
    );

  test.each([
    [CLIENTS[0], "quarterly"],
    [CLIENTS[1], "monthly"],
  ])(
    "update_payment_plan changes one tenant's customer, from a %s client",
    async (version, plan) => {
      const client = await db.connect({}, version);
      const { data } = await client.call("update_payment_plan", { customer_id: "c1", plan });
      expect(data).toEqual({ customer_id: "c1", plan });
      expect(await plans()).toEqual([plan, "annual"]);
    },
  );

  test("a write that touches no row says so, and its value stays text", async () => {
    const before = await plans();
    const text = await db.error("update_payment_plan", {
      customer_id: "x' OR '1'='1",
      plan: "annual",
    });
    expect(text).toContain("No customer x' OR '1'='1, so nothing was changed.");
    expect(text).not.toContain("may have");
    expect(await plans()).toEqual(before);
    expect(await db.error("relabel", { id: 0 })).toContain("No row matched");
  });

  test("a write over its limit changes nothing, and one at its limit goes through", async () => {
    const before = await db.things();
    const text = await db.error("relabel", { id: 3 });
    expect(text).toContain("more rows than the tool may");
    expect(text).not.toContain("may have");
    expect(await db.things()).toEqual(before);
    expect((await db.data("relabel", { id: 2 })).rows).toHaveLength(2);
    expect((await db.things()).filter(({ label }) => label === ":x")).toHaveLength(2);
  });

  test.each(["sneak", "sneak_in_with", "sneak_in_function"])(
    "the read %s cannot write",
    async (tool) => {
      const before = await db.things();
      await db.error(tool);
      expect(await db.things()).toEqual(before);
    },
  );

  test("values come back exact, from a write, a read and an exploratory mask", async () => {
    const given = {
      id: 9007199254740991,
      label: "007 ' \" \\ 😀",
      big: "-9223372036854775808",
      price: "9999999999999999.9",
      ratio: 0.30000000000000004,
      flag: false,
      day: "2024-02-29",
      at: "2026-01-01T00:30:00.123456+01:00",
      doc: { list: [1, null, "x"], deep: { ok: true } },
      ref: "0A1B2C3D-0000-4000-8000-00000000000F",
    };
    const stored = {
      ...given,
      price: "9999999999999999.90",
      at: "2025-12-31T23:30:00.123456Z",
      ref: given.ref.toLowerCase(),
    };
    expect((await db.data("insert", given)).rows).toEqual([stored]);
    expect((await db.data("get", { id: given.id })).rows).toEqual([stored]);
    const filters = Object.entries(given).flatMap(([column, value]) =>
      column === "doc" ? [] : { column, op: "eq", value },
    );
    expect((await db.data("t_find_rows", { table: "things", filters })).rows).toEqual([
      Object.values(stored),
    ]);
    expect((await db.data("insert", { ...NULLS, id: 50 })).rows).toEqual([{ ...NULLS, id: 50 }]);
  });

  test("numbers in JSON that a double would round come as text", async () => {
    await db.query(
      `UPDATE things SET doc = '[9007199254740993, 0.12345678901234567891, 1.5, "a"]'`,
    );
    const [{ doc }] = (await db.data("get", { id: 1 })).rows;
    expect(doc).toEqual(["9007199254740993", "0.12345678901234567891", 1.5, "a"]);
  });

  test.each([
    [{ price: "1.005" }, "at most 2 digits"],
    [{ day: "2026-02-30" }, "a date such as"],
    [{ big: "9223372036854775808" }, "64 bits"],
    [{ label: "a\0b" }, "NUL"],
    [{ id: null }, "whole number"],
  ])("%j is refused, not changed to fit", async (value, prompt) => {
    expect(await db.error("insert", { ...NULLS, id: 60, ...value })).toContain(prompt);
  });

  test.each([{ ticket: "A12345" }, { ticket: null }, { feeling: "meh" }, { count: 40_000 }])(
    "the database's refusal of %j names that parameter alone",
    async (value) => {
      const text = await db.error("add_ticket", { ...TICKET, ...value });
      expect(text).toMatch(new RegExp(`nothing was changed. Check ${Object.keys(value)[0]}[.:]`));
      expect(text).not.toContain("may have");
    },
  );

  test("a rounded integer, an unknown column and too many rows are errors", async () => {
    expect(await db.error("rounded")).toContain("cannot read");
    expect(await db.error("misspelt")).not.toContain("lable");
    expect(await db.error("all")).toContain("too large");
  });

  test("the database's error text is in the log alone", async () => {
    const text = await db.error("insert", { ...NULLS, id: 1 });
    expect(text).toContain("exists already, so nothing was changed. Check id.");
    expect(text).not.toMatch(/things|constraint|may have/i);
    await vi.waitFor(() => expect(db.workers.logs.join()).toMatch(/unique constraint/i), 5000);
  });

  test("sales_summary counts paid orders from the window's first instant, and not at its end", async () => {
    const { from, to, firstDay } = resolveWindow("last_year", "Europe/Berlin");
    const order = (id: number, status: string, at: string) =>
      `('initech', '${id}', 'c1', '${status}', 'USD', ${id}, 0, 0, ${id}, NULL, 0, 'w', 'a', NULL, NULL, NULL, '${at}', '${at}')`;
    await db.query(
      `INSERT INTO customers VALUES ('initech', 'c1', 'n', 'e', 'US', NULL, 'annual', NULL, '${from}')`,
    );
    const orders = [
      order(1, "paid", from),
      order(20, "shipped", from.replace("Z", ".5Z")),
      order(300, "paid", to),
      order(4000, "refunded", from),
    ];
    await db.query(`INSERT INTO orders VALUES ${orders.join()}`);
    const client = await db.connect({ "x-tenant-id": "initech" });
    const { data } = await client.call("sales_summary", { period: "last_year" });
    expect(data.sales).toEqual([{ currency: "USD", orders: 2, total_cents: 21 }]);
    expect(data.days).toContain(firstDay);
    const lost = await db.connect({ "x-time-zone": "Mars/Olympus" });
    expect((await lost.call("sales_summary", { period: "today" })).text).toContain(
      "x-time-zone is not valid",
    );
  });
}
