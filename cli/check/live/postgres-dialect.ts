import type { TransactionSql } from "postgres";
import type { SqlColumn } from "../../../shared/tooling.ts";
import type { CatalogColumn, CatalogTable } from "../../database/catalog.ts";
import { error, warning } from "./allow-list.ts";
import type { Dialect, Fault } from "./allow-list.ts";

const NUMBERS = ["integer", "bigint", "decimal", "real"];

/** `doubtful` where the column could hold a value that fails a call, but need not. */
function fit(
  { kind, scale, list }: SqlColumn,
  { type = "" }: CatalogColumn,
): "yes" | "doubtful" | "no" {
  const [, stored = "", places = 0, many] = /^(\w+)(?:\((\d+)\))?(\[\])?$/.exec(type) ?? [];
  // Every type has a form as text.
  if (kind === "text") return !list || many || !type ? "yes" : "no";
  if (Boolean(list) !== Boolean(many)) return "no";
  if (kind === "json" && stored === "text") return "doubtful";
  if (!NUMBERS.includes(kind) || !NUMBERS.includes(stored)) return kind === stored ? "yes" : "no";
  return kind === "real" || (stored !== "real" && Number(places) <= scale) ? "yes" : "doubtful";
}

function misfit(listed: SqlColumn, column: CatalogColumn, table: CatalogTable): Fault | undefined {
  const at = `${table.name}.${column.name}`;
  const optional = listed.nullable || (column.nullable && table.kind !== "view");
  const fix = `List it as "${column.type ?? "text"}${optional ? "?" : ""}".`;
  const verdict = fit(listed, column);
  if (verdict === "no")
    return error(`${at} is ${column.declared}, which is not its listed type.`, fix);
  // A view's sums and averages have no stated places.
  if (verdict === "doubtful" && table.kind !== "view")
    return warning(`${at} is ${column.declared}, which can hold what its listed type cannot.`, fix);
  if (optional && !listed.nullable)
    return warning(`${at} may be null, which would fail a call.`, fix);
  return undefined;
}

/** PostgreSQL enforces its types, so its catalogue says all. */
export function postgresDialect(session: TransactionSql): Dialect {
  return {
    sameName: (one, other) => one === other,
    misfit: async (...given) => misfit(...given),
    prepare: (statement) =>
      session.savepoint((inner) => inner.unsafe(statement, [], { simple: false }).describe()),
  };
}
