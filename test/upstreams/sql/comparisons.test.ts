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
  unknown: ["boolean?", null],
  yes: ["boolean", true],
  ref: ["uuid", "abcdef00-0000-4000-8000-000000000000"],
} as const;

/** Runs a statement on Node's SQLite, behind as much of D1's binding as the driver uses. */
async function run(statement: string) {
  const sqlite = new DatabaseSync(":memory:");
  sqlite.exec(`CREATE TABLE t (id INTEGER PRIMARY KEY, at DATETIME, end TEXT, doc TEXT, flag, ref, price TEXT);
    CREATE INDEX by_time ON t (at);
    INSERT INTO t (id, at, flag, ref) VALUES (1, '2026-03-29 00:30:00+01:00', 'false', NULL),
      (2, '2026-03-29 00:00:00', 'true', 'ABCDEF00-0000-4000-8000-000000000000'),
      (3, '2026-03-29 23:59:59', 1, x'abcdef00000040008000000000000000'), (4, '2026-03-30 00:00:00', 0, 'x');
    UPDATE t SET end = at, doc = json_object('at', at),
      price = '["9.2", "10.10", "1234567890123456.77", "1234567890123456.78"]' ->> (id - 1)`);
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
  const options = { params: part(0) as {}, row: { id: "integer" }, maxRows: 9 } as const;
  const operation = db[statement.startsWith("SELECT") ? "read" : "write"](statement, options);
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
])("on D1, %s compares values and not their text", async (where, expected) => {
  expect((await run(`SELECT * FROM t WHERE ${where}`)).ids).toEqual(expected);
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
