import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { d1 } from "../../../shared/sql.ts";
import { parseStatement } from "../../../shared/upstreams/sql/statement.ts";
import { parseColumns, textColumn } from "../../../shared/upstreams/sql/types.ts";
import { MANY, MIDDLE, ORDERS, pageQueries } from "./deep-page.ts";
import { exploringTests } from "./exploring.ts";
import { D1_FORMS } from "./forms.ts";
import { largeTests } from "./large.ts";
import { D1_LISTS, listTests } from "./lists.ts";
import { operationTests } from "./operations.ts";
import { periodTests } from "./periods.ts";
import { propertyTest } from "./property.ts";
import { relationTests } from "./relations.ts";
import { useDatabase } from "./setup.ts";
import { storedFormsTest } from "./stored-forms.ts";

const db = useDatabase({
  config: () => join(import.meta.dirname, "fixture/wrangler.toml"),
  async query(text, { miniflare }) {
    const d1 = await miniflare.getD1Database("DB", "db");
    return (await d1.prepare(text).all()).results;
  },
  schema: [
    `CREATE TABLE things (tenant_id TEXT, id INTEGER, label TEXT COLLATE NOCASE, big INTEGER, price TEXT,
      ratio REAL, flag INTEGER, day TEXT, at TEXT, doc TEXT, ref TEXT, secret TEXT, PRIMARY KEY (tenant_id, id))`,
    `CREATE TABLE tickets (code TEXT NOT NULL CHECK (length(code) <= 5), mood TEXT CHECK (mood IN ('glad', 'body')),
      seats INTEGER CONSTRAINT seats_fit CHECK (seats < 32768), body TEXT)`,
  ],
});

operationTests(db);
exploringTests(db);
relationTests(db, { uuid: "TEXT", anyCase: "TEXT COLLATE NOCASE", tenant: "BLOB" });
periodTests(db);
listTests(db, D1_LISTS);
propertyTest(db);
storedFormsTest(db, D1_FORMS);
largeTests(db, (text, times) => `replace(hex(zeroblob(${times})), '00', '${text}')`);

test("the first page and a deep one read only their own rows, given the indexes that the docs name", async () => {
  await db.query(
    `INSERT INTO things (tenant_id, id, label, at) SELECT 'acme', i, 'n' || i, datetime(i, 'unixepoch') FROM ${MANY}`,
  );
  await db.query("CREATE INDEX by_label ON things (tenant_id, label COLLATE BINARY, id)");
  await db.query("CREATE INDEX by_time ON things (tenant_id, unixepoch(at, 'subsec'), id)");
  const binding = await db.workers.miniflare.getD1Database("DB", "db");
  const queries = await Promise.all(ORDERS.map((order) => pageQueries(d1("DB"), order, MIDDLE)));
  for (const { text, values } of queries.flat()) {
    const { results, meta } = await binding
      .prepare(text)
      .bind(...values)
      .all();
    expect(results).toHaveLength(2);
    expect(meta.rows_read, text).toBeLessThan(20);
  }
});

test("a UUID stored in upper case, which no filter or cursor would match, is an error", async () => {
  await db.query("UPDATE things SET ref = 'ABCDEF00-0000-4000-8000-00000000000' || (id % 10)");
  expect(await db.error("t_find_rows", { table: "things", sort: "ref", limit: 2 })).toContain(
    "a value in ref that is not stored as a lower-case UUID",
  );
});

test("a number stored as text, which sorts one way and compares another, is an error", async () => {
  await db.query("UPDATE things SET secret = id * 4");
  expect(await db.error("digits_find_rows", { table: "things", limit: 2 })).toContain(
    "a value in secret that is not stored as bigint",
  );
});

test("a column whose storage differs from its type is exact or an error, on every call", async () => {
  const first = { table: "things", limit: 1, columns: ["big"] };
  await db.query("UPDATE things SET big = 'none'");
  expect((await db.data("swapped_find_rows", first)).rows).toEqual([["none"]]);
  await db.query("UPDATE things SET big = 9007199254740993, secret = '7'");
  for (let call = 0; call < 2; call++) {
    expect((await db.data("swapped_find_rows", first)).rows).toEqual([["9007199254740993"]]);
    expect(await db.error("swapped_find_rows", { table: "things" })).toContain(
      "a value in secret that is not stored as integer",
    );
  }
});

test("a stored infinity, which D1 sends as null, never passes for one", async () => {
  await db.query("UPDATE things SET ratio = -9e999");
  const query = { table: "things", limit: 1, columns: ["ratio"] };
  expect((await db.data("swapped_find_rows", query)).rows).toEqual([["-Inf"]]);
  const message = "a value in ratio that is not stored as real";
  expect(await db.error("t_find_rows", query)).toContain(message);
  expect(await db.error("get", { id: 1 })).toContain(message);
});

test("a write through a view, which D1 does not count, is undone", async () => {
  await db.query("CREATE VIEW labels AS SELECT label FROM things");
  await db.query("CREATE TRIGGER gone INSTEAD OF DELETE ON labels BEGIN DELETE FROM things; END");
  const before = await db.things();
  const binding = await db.workers.miniflare.getD1Database("DB", "db");
  const query = { text: "DELETE FROM labels", values: [], maxRows: 1, returning: [] };
  await expect(d1("DB").write(binding, query, {} as never)).rejects.toThrow("nothing was changed");
  expect(await db.things()).toEqual(before);
});

test("a stored decimal that does not fit its type is an error wherever it would count", async () => {
  const total = { table: "things", measures: [{ fn: "sum", column: "price" }] };
  const over = { table: "things", filters: [{ column: "price", op: "gt", value: "1" }] };
  const message = "a value in price that is not stored as decimal";
  for (const price of ["1.009", "1,50", "1e3", "", "1.2.0", "1-2", "9".repeat(19)]) {
    await db.query(`UPDATE things SET price = '${price}'`);
    expect(await db.error("t_aggregate", total), price).toContain(message);
    expect(await db.error("t_aggregate", over), price).toContain(message);
  }
});

test("decimals add exactly in each of SQLite's storage classes", async () => {
  const driver = d1("DB");
  const binding = await db.workers.miniflare.getD1Database("DB", "db");
  const units = driver.comparable({ kind: "decimal", scale: 2, nullable: true }, driver.name("n"));
  const sum = (values: string) => {
    const text = `with t(n) as (values ${values}) select sum(${units}) from t`;
    return driver.read(binding, { text, values: [] }, {} as never);
  };
  expect(await sum("('1.5000'), ('-0.05'), ('7'), (2), (19.99), (null)")).toEqual([[3044]]);
  for (const unfit of ["(1.009)", "(1e30)", "(100000000000000000)"])
    await expect(sum(unfit)).rejects.toThrow("a value in n that is not stored as decimal");
});

test("another tenant's unfit decimal fails nothing, even with no index on the tenant", async () => {
  await db.query("UPDATE things SET price = '1.009' WHERE tenant_id = 'globex'");
  await db.query("ALTER TABLE things RENAME TO indexed_things");
  await db.query("CREATE TABLE things AS SELECT * FROM indexed_things");
  onTestFinished(async () => {
    await db.query("DROP TABLE things");
    await db.query("ALTER TABLE indexed_things RENAME TO things");
  });
  const filters = [{ column: "price", op: "gt", value: "1000" }];
  expect((await db.data("t_aggregate", { table: "things", filters })).rows).toEqual([[1]]);
  const { rows } = await db.data("t_find_rows", { table: "things", filters, sort: "price" });
  expect(rows).toHaveLength(1);
});

test("a write returns at most 4 MiB, however many rows it may touch", async () => {
  await db.query(`INSERT INTO things (tenant_id, id, label)
    SELECT 'many', row_number() OVER (), hex(zeroblob(500)) FROM ${MANY} LIMIT 5000`);
  const binding = await db.workers.miniflare.getD1Database("DB", "db");
  const write = (rows: number) => {
    const text = `UPDATE things SET big = 0 WHERE tenant_id = 'many' AND id <= ${rows}`;
    const query = { text, values: [], maxRows: 100_000, returning: [textColumn("label")] };
    return d1("DB").write(binding, query, {} as never);
  };
  await expect(write(5000)).rejects.toMatchObject({ kind: "too_large" });
  expect(await db.query("SELECT id FROM things WHERE big = 0")).toEqual([]);
  expect(await write(100)).toHaveLength(100);
  await db.query("UPDATE things SET label = 'short'");
  expect(await write(5000)).toHaveLength(5000);
});

test.each([
  "SELECT id FROM spans WHERE owner = 1 AND at >= :from AND at < :to",
  "SELECT id FROM spans s WHERE s.owner = 1 AND s.at > :from AND :to NOTNULL ORDER BY at LIMIT 5",
  "SELECT id FROM spans WHERE at >= max(:from, '1970-01-01') AND at < min(:to, '2030-01-01') AND owner = 1",
  "UPDATE spans SET id = id WHERE owner = 1 AND at BETWEEN :from AND :to",
])("%s reads only the rows near its span", async (source) => {
  await db.query(
    `DROP TABLE IF EXISTS spans;
    CREATE TABLE spans AS SELECT i AS id, i % 2 AS owner, datetime(i * 7200, 'unixepoch') AS at FROM ${MANY} LIMIT 5000;
    CREATE INDEX by_owner ON spans (owner, at)`.replaceAll("\n", " "),
  );
  const params = parseColumns("", { from: "timestamp", to: "timestamp" });
  const { text, values } = parseStatement("", source, d1("DB"), params, []);
  const binding = await db.workers.miniflare.getD1Database("DB", "db");
  const day = values({ from: "1970-07-01T00:00:00Z", to: "1970-07-02T00:00:00Z" }, {});
  const run = () =>
    binding
      .prepare(text)
      .bind(...day)
      .all();
  const { results, meta } = await run();
  expect(results.length + meta.changes).toBeGreaterThan(4);
  expect(meta.rows_read).toBeLessThan(50);
  await db.query("UPDATE spans SET at = 'Mon, 04 Jan' WHERE owner = 0");
  await run();
  await db.query("UPDATE spans SET at = 'Mon, 04 Jan' WHERE owner = 1");
  await expect(run()).rejects.toThrow("unfit timestamp at");
});
