import { join } from "node:path";
import { expect, test } from "vitest";
import { d1 } from "../../shared/upstreams/sql/index.ts";
import { deepPage, MANY, MIDDLE, ORDERS } from "./deep-page.ts";
import { exploringTests } from "./exploring.ts";
import { operationTests } from "./operations.ts";
import { propertyTest } from "./property.ts";
import { useDatabase } from "./setup.ts";

const db = useDatabase({
  config: () => join(import.meta.dirname, "fixture/wrangler.toml"),
  async query(text, { miniflare }) {
    const d1 = await miniflare.getD1Database("DB", "db");
    return (await d1.prepare(text).all()).results;
  },
  schema: [
    `CREATE TABLE things (tenant_id TEXT, id INTEGER, label TEXT COLLATE NOCASE, big INTEGER, price TEXT,
      ratio REAL, flag INTEGER, day TEXT, at TEXT, doc TEXT, ref TEXT, secret TEXT, PRIMARY KEY (tenant_id, id))`,
  ],
});

operationTests(db);
exploringTests(db);
propertyTest(db);

test("a deep page reads only its own rows, given the indexes that the docs name", async () => {
  await db.query(
    `INSERT INTO things (tenant_id, id, label, at) SELECT 'acme', i, 'n' || i, datetime(i, 'unixepoch') FROM ${MANY}`,
  );
  await db.query("CREATE INDEX by_label ON things (tenant_id, label COLLATE BINARY, id)");
  await db.query("CREATE INDEX by_time ON things (tenant_id, unixepoch(at, 'subsec'), id)");
  const binding = await db.workers.miniflare.getD1Database("DB", "db");
  for (const order of ORDERS) {
    const { text, values } = await deepPage(d1("DB"), order, MIDDLE);
    const { results, meta } = await binding
      .prepare(text)
      .bind(...values)
      .all();
    expect(results).toHaveLength(2);
    expect(meta.rows_read, text).toBeLessThan(10);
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

test("a write through a view, which D1 does not count, is undone", async () => {
  await db.query("CREATE VIEW labels AS SELECT label FROM things");
  await db.query("CREATE TRIGGER gone INSTEAD OF DELETE ON labels BEGIN DELETE FROM things; END");
  const before = await db.things();
  const binding = await db.workers.miniflare.getD1Database("DB", "db");
  const query = { text: "DELETE FROM labels RETURNING 1", values: [] };
  await expect(d1("DB").write(binding, query, 1, {} as never)).rejects.toThrow(
    "nothing was changed",
  );
  expect(await db.things()).toEqual(before);
});
