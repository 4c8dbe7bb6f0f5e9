import { callMask, systemArg } from "../../../shared/index.ts";
import { explore, sql } from "../../../shared/sql.ts";
import type { Driver } from "../../../shared/sql.ts";
import type { Query, Rows } from "../../../shared/upstreams/sql/driver.ts";

/** Selects `i` from 100 to 20,000. */
export const MANY =
  "(WITH RECURSIVE n(i) AS (SELECT 100 UNION ALL SELECT i + 1 FROM n WHERE i < 20000) SELECT i FROM n) AS n";

/** The queries that find_rows sends for the first page and for the one after `last`, a row of id, label and time. */
export async function pageQueries(driver: Driver, order: object, last: Rows[number]) {
  const sent: Query[] = [];
  const read = async (_: unknown, query: Query) => (sent.push(query), [[...last], last.with(0, 0)]);
  const columns = { id: "integer", label: "text", at: "timestamp" } as const;
  const relations = { self: { table: "things", by: ["id"] } };
  const find = explore(sql({ name: "db", driver: { ...driver, read }, labels: [] }), {
    tenant: { tenant_id: systemArg({ header: "x-tenant-id" }) },
    tables: { things: { description: "Things.", key: ["id"], columns, relations } },
  }).find(({ name }) => name === "find_rows")!;
  const options = { env: { DB: {} }, headers: { "x-tenant-id": "acme" } };
  const args = { table: "things", limit: 1, ...order };
  const first: any = await callMask(find, args as never, options);
  await callMask(find, { ...args, cursor: first.next_cursor } as never, options);
  return sent;
}

export const ORDERS = [
  {},
  { sort: "label" },
  { columns: ["id", "self.label", "at"] },
  { sort: "at", descending: true },
  { filters: [{ column: "id", op: "gte", value: 9000 }] },
  { sort: "at", filters: [{ column: "at", op: "during", value: "1970-01-01" }] },
];
export const MIDDLE = [10_000, "n10000", "1970-01-01T02:46:40Z"];
