import { DatabaseSync } from "node:sqlite";
import * as v from "valibot";
import { expect, test } from "vitest";
import { callMask, defineMask, open } from "../../../shared/index.ts";
import { d1, sql } from "../../../shared/sql.ts";

const GIVEN = {
  from: ["timestamp", "2026-03-29T00:00:00Z"],
  to: ["timestamp", "2026-03-30T00:00:00Z"],
  none: ["timestamp?", null],
  id: ["integer", 2],
  price: ["decimal(2)", "10.1"],
  vast: ["decimal(2)", "1234567890123456.78"],
  sum: ["decimal(2)", "27.6"],
  half: ["real", 9.5],
  unknown: ["boolean?", null],
  yes: ["boolean", true],
  ref: ["uuid", "abcdef00-0000-4000-8000-000000000000"],
} as const;

/** Runs a statement on Node's SQLite, behind as much of D1's binding as the driver uses. */
async function run(statement: string, setup = "", row = {}) {
  const sqlite = new DatabaseSync(":memory:");
  sqlite.exec(`CREATE TABLE t (id INTEGER PRIMARY KEY, at DATETIME, end TEXT, doc TEXT, flag, ref, price TEXT);
    CREATE INDEX by_time ON t (at);
    INSERT INTO t (id, at, flag, ref) VALUES (1, '2026-03-29 00:30:00+01:00', 'false', NULL),
      (2, '2026-03-29 00:00:00', 'true', 'ABCDEF00-0000-4000-8000-000000000000'),
      (3, '2026-03-29 23:59:59', 1, x'abcdef00000040008000000000000000'), (4, '2026-03-30 00:00:00', 0, 'x');
    UPDATE t SET end = at, doc = json_object('at', at),
      price = '["9.2", "10.10", "1234567890123456.77", "1234567890123456.78"]' ->> (id - 1);
    ${setup}`);
  const sent: string[] = [];
  const prepare = (text: string) => ({
    bind: (...values: string[]) => ({
      async raw() {
        const bound = Object.fromEntries(values.map((value, at) => [`?${at + 1}`, value]));
        sent.push(JSON.stringify(sqlite.prepare(`EXPLAIN QUERY PLAN ${text}`).all(bound)));
        return sqlite.prepare(text).all(bound).map(Object.values);
      },
    }),
  });
  const batch = async (steps: { raw(): Promise<unknown> }[]) => [
    { results: await steps[0]!.raw() },
  ];
  const used = Object.entries(GIVEN).filter(([name]) => statement.includes(`:${name}`));
  const part = (at: 0 | 1) => Object.fromEntries(used.map(([name, pair]) => [name, pair[at]]));
  const db = sql({ name: "db", driver: d1("DB"), labels: [] });
  const options = { params: part(0) as {}, row: { id: "integer", ...row }, maxRows: 9 } as const;
  const operation = db[/^(SELECT|WITH)/.test(statement) ? "read" : "write"](statement, options);
  const mask = defineMask({
    name: "run",
    version: "1.0.0",
    description: "Runs it.",
    input: v.object({}),
    output: v.object({ rows: open(v.any()) }),
    uses: { operation },
  }).run(async ({ call }) => ({ rows: await call.operation(part(1)) }));
  const { rows } = await callMask(mask, {}, { env: { DB: { prepare, batch } } });
  return { ids: rows.map(({ id }: { id: number }) => id).sort(), plan: sent[0], sqlite };
}

test.each([
  ["at >= :from AND at < :to", [2, 3]],
  [':from<=t."at" AND(:to>`at`)', [2, 3]],
  ["at BETWEEN :from AND :to AND id > 0", [2, 3, 4]],
  ["at NOT BETWEEN :from AND :to", [1]],
  [":from BETWEEN at AND end", [2]],
  ["NOT at < :from", [2, 3, 4]],
  ["at = :from OR end == :to", [2, 4]],
  ["at <> :from AND :to != at", [1, 3]],
  ["at IN (:from, :to)", [2, 4]],
  ["at NOT IN (:from, :to)", [1, 3]],
  ["(at, id) > (:from, :id)", [3, 4]],
  ["(:none IS NULL OR at > :none) AND at >= coalesce(:none, :to)", [4]],
  ["at >= datetime(:from, '+1 hour')", [3, 4]],
  ["datetime (at) >= :to", [4]],
  ["coalesce(end, at) >= :to", [4]],
  ["doc ->> '$.at' >= :to", [4]],
  ["date(at) || ' ' || time(at) >= :to", [4]],
  ["at COLLATE NOCASE >= :to", [4]],
  ["CASE WHEN end < :to THEN end ELSE at END >= :from", [2, 3, 4]],
  ["id IN (SELECT id FROM t GROUP BY id HAVING max(at) >= :to ORDER BY 1)", [4]],
  ["(SELECT min(u.at) FROM t u WHERE u.id = t.id) >= :to", [4]],
  ["unixepoch(at) >= unixepoch(:to) AND 'it''s >= (' <> ''", [4]],
  ["price >= :price", [2, 3, 4]],
  ["price = :price OR price = :vast", [2, 4]],
  ["price * 2 > :price AND price < :vast", [1, 2, 3]],
  ["flag = :yes", [2, 3]],
  ["flag <> :yes", [1, 4]],
  ["flag <> :unknown", []],
  ["id & 1 = :yes", [1, 3]],
  ["ref IS NOT NULL = :yes AND :yes = id > 2", [3, 4]],
  ["ref = :ref", [2, 3]],
  ["at >= max(:from, '2020-01-01') AND at < min(:to, '2030-01-01')", [2, 3]],
  ["max(at, :from, '2020-01-01') = at", [2, 3, 4]],
  ["max(at, :none) IS NULL AND nullif(at, :from) IS NULL", [2]],
  ["at >= (SELECT :from) AND at < (SELECT :to AS t)", [2, 3]],
  ["at >= iif(1, :from, NULL) AND at < CASE WHEN id > 0 THEN :to END", [2, 3]],
  ["at >= coalesce(NULL, :from) AND at < nullif(:to, :from)", [2, 3]],
  ["at >= coalesce(:none, '') AND at < ifnull(:none, '9999')", [1, 2, 3, 4]],
  ["at >= strftime('%Y-%m-%dT%H:%M:%fZ', :to, '-1 day')", [2, 3, 4]],
  ["at IS :from OR at IS NOT DISTINCT FROM :to", [2, 4]],
  ["at IS NOT :from AND at IS DISTINCT FROM :none AND NULL IS :none", [1, 3, 4]],
  ["at < :from OR at >= :to", [1, 4]],
  ["NOT at >= :to AND at >= :from", [2, 3]],
  ["at >= :to AND id = 4 OR id = 1 AND at < :from", [1, 4]],
  ["date(at) = date(:from) AND date(at) = substr(:from, 1, 10) AND :to NOTNULL", [2, 3]],
  ["price >= max(:price, 9.5)", [2, 3, 4]],
  ["price IS :price", [2]],
  ["(id BETWEEN 1 AND 9) AND at >= :from AND id BETWEEN 1 AND :id AND at < :to", [2]],
  ["id IS DISTINCT FROM 2 AND at >= :from AND id IS DISTINCT FROM 4", [3]],
  ["at >= nullif(:to, '') AND ref > cast(:id AS text)", [4]],
  ["at >= (SELECT :to AS t) AND t.id + 1 = 5", [4]],
  ["price < :price + 1", [1, 2]],
  ["price * 3 = :sum", [1]],
  ["id < 3 AND price > :half", [2]],
])("on D1, %s compares values and not their text", async (where, expected) => {
  expect((await run(`SELECT * FROM t WHERE ${where}`)).ids).toEqual(expected);
});

test.each([
  "'abcdef00-0000-4000-8000-000000000000'",
  "'abcdef00000040008000000000000000'",
  "'ABCDEF00000040008000000000000000'",
])("a UUID is found when it is stored as %s", async (stored) => {
  const setup = `UPDATE t SET ref = ${stored} WHERE id = 1`;
  expect((await run("SELECT * FROM t WHERE ref = :ref", setup)).ids).toEqual([1, 2, 3]);
});

test.each([
  "WITH w AS (SELECT :from AS f, :to u) SELECT id FROM t, w WHERE at >= w.f AND at < u",
  "WITH w(f, u) AS (VALUES (:from, :to)) SELECT id FROM t JOIN w ON at >= f AND at < u",
  "WITH w(f) AS (SELECT :from), x AS (SELECT *, f AS g FROM w) SELECT id FROM t, x WHERE at >= g AND id < 4",
  "SELECT iif(at >= f, id, 0) AS id FROM t, (SELECT :from AS f) WHERE id IN (2, 3)",
])("a parameter is followed through its other name in %s", async (statement) => {
  expect((await run(statement)).ids).toEqual([2, 3]);
});

test.each([
  "SELECT t.id FROM t JOIN t u ON u.id = t.id AND u.at < :to WHERE t.at >= :from",
  "SELECT id, at AS seen FROM t WHERE seen >= :from AND seen < :to GROUP BY id",
  "SELECT id FROM t WHERE EXISTS (SELECT 1 FROM t u WHERE u.id = t.id AND u.at BETWEEN :from AND :to) AND id < 4",
  "WITH n(id) AS (SELECT 2 UNION SELECT t.id FROM n JOIN t WHERE t.id = n.id + 1 AND at < :to) SELECT id FROM n",
  "SELECT id FROM t WHERE at >= :from AND at < :to WINDOW w AS (ORDER BY id)",
  "DELETE FROM t WHERE at >= :from AND at < :to",
  "UPDATE OR IGNORE t AS u SET flag = 1 WHERE u.at >= :from AND at < :to",
  "UPDATE t SET flag = 1 FROM (SELECT :to AS u) WHERE at >= :from AND at < u",
])("%s finds the day's rows", async (statement) => {
  expect((await run(statement)).ids).toEqual([2, 3]);
});

test.each([
  "at LIKE :from",
  "at LIKE (:from || '%')",
  "id IN (SELECT id FROM t JOIN (SELECT :from AS at) USING (at))",
  "at >= :from || ''",
  "at >= replace(:from, 'Z', '')",
  ":from IN (SELECT at FROM t)",
  "at IN (SELECT :from)",
  "(at, id) IN (VALUES (:from, 2))",
  "(at, id) IS (:from, 2)",
  "CASE at WHEN :from THEN 1 END",
  "at >= :from = 1",
  "at IN (SELECT value FROM json_each(json_array(:from)))",
  "at >= (SELECT column1 FROM (VALUES (:from)))",
  "price GLOB :price",
])("%s is refused, with how to write it", async (where) => {
  await expect(run(`SELECT * FROM t WHERE ${where}`)).rejects.toThrow(
    /D1 would compare :(from|price) as text.* Write .*column >= :(from|price)/,
  );
});

test("a parameter may be stored or returned in any shape", async () => {
  const { sqlite } = await run(
    `INSERT INTO t (id, at, end, doc, price) VALUES (5, coalesce(:none, :to), 'by ' || :to, json_array(:to), :price * 2)`,
  );
  const to = "2026-03-30T00:00:00.000Z";
  const stored = sqlite.prepare("SELECT at, end, doc, price FROM t WHERE id = 5").get()!;
  expect(Object.values(stored)).toEqual([to, `by ${to}`, `["${to}"]`, "20.2"]);
  expect((await run("INSERT INTO t (id, at) SELECT 5, :to")).ids).toEqual([5]);
  expect((await run("SELECT id, :to || '' FROM t WHERE id = :id")).ids).toEqual([2]);
});

test.each([
  "UPDATE t SET at = max(at, :from) WHERE id = 3",
  "INSERT INTO t (id, at) VALUES (3, :from) ON CONFLICT DO UPDATE SET at = excluded.at WHERE excluded.at > at",
])("the later time stays in %s", async (statement) => {
  const { sqlite } = await run(statement);
  expect(sqlite.prepare("SELECT at FROM t WHERE id = 3").get()!.at).toBe("2026-03-29 23:59:59");
});

test.each([
  "2026/03/29 09:30:00",
  "2026.03.29",
  "Sun, 29 Mar 2026",
  "29/03/2026",
  "03/29/2026",
  "1774776600",
])("the index hides no time that is stored as %s", async (stored) => {
  for (const where of [
    "at >= :from AND id > 0 AND at < :to",
    "at < :to",
    "(at < :to)",
    "at BETWEEN :from AND :to",
  ])
    await expect(
      run(`SELECT * FROM t INDEXED BY by_time WHERE ${where}`, `UPDATE t SET at = '${stored}'`),
    ).rejects.toThrow("a value in at that is not stored as timestamp");
});

test.each(["n > :id", ":id <= n", "n NOT BETWEEN 0 AND :id", "NOT n < :half"])(
  "text among numbers fails %s",
  async (where) => {
    const setup = `ALTER TABLE t ADD n INTEGER; CREATE INDEX by_n ON t (n);
      UPDATE t SET n = iif(id = 2, '', id * 10)`;
    await expect(run(`SELECT * FROM t WHERE ${where}`, setup)).rejects.toThrow(
      "a value in n that is not stored as",
    );
  },
);

test("rows that were sorted by their text, into the wrong order, are an error", async () => {
  const row = { at: "timestamp", price: "decimal(2)", flag: "text" };
  const mixed = "UPDATE t SET flag = 1; UPDATE t SET at = '2026-03-29T00:00:00Z' WHERE id = 2";
  const sorted = (order: string, setup = mixed) =>
    run(`SELECT id, t.at, price, flag FROM t ORDER BY ${order}`, setup, row);
  for (const order of ["at", "t.at DESC LIMIT 3", "flag, at, id"])
    await expect(sorted(order)).rejects.toThrow("values in at that");
  await expect(sorted("price")).rejects.toThrow("values in price that");
  for (const order of ["unixepoch(at, 'subsec')", "id DESC, at", "end DESC, at", "price + 0"])
    expect((await sorted(order)).ids).toHaveLength(4);
  expect((await sorted("at DESC", "DELETE FROM t WHERE id = 1")).ids).toHaveLength(3);
});

test("an assignment stays one", async () => {
  const { ids, sqlite } = await run(
    "UPDATE t SET at = :from, end = :to, flag = :yes WHERE at = :to",
  );
  expect(ids).toEqual([4]);
  expect({ ...sqlite.prepare("SELECT at, end, flag FROM t WHERE id = 4").get() }).toEqual({
    at: "2026-03-29T00:00:00.000Z",
    end: "2026-03-30T00:00:00.000Z",
    flag: 1,
  });
});

test("a plain index on the time still serves both ends of a window", async () => {
  const { plan } = await run("SELECT * FROM t WHERE at >= :from AND at < :to");
  expect(plan).toContain("by_time (at>? AND at<?)");
  expect(plan).not.toMatch(/SCAN t|\(at[<>]\?\)/);
});

test("the check for text among numbers keeps the index", async () => {
  expect((await run("SELECT * FROM t WHERE id > :id")).plan).toContain("PRIMARY KEY (rowid>?)");
});
