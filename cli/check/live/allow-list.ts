import { closest } from "fastest-levenshtein";
import type { Finding, ListedTable, SqlColumn } from "../../../shared/tooling.ts";
import type { CatalogColumn, CatalogTable } from "../../database/catalog.ts";

export type Fault = Pick<Finding, "level" | "message" | "fix">;

/** How one kind of database differs from the other. */
export interface Dialect {
  sameName(one: string, other: string): boolean;
  /** What is wrong with the type that a column is listed with, if anything is. */
  misfit(listed: SqlColumn, column: CatalogColumn, table: CatalogTable): Promise<Fault | undefined>;
  /** Has the database plan a statement, without running it. It throws the database's error. */
  prepare(statement: string): Promise<unknown>;
}

export const error = (message: string, fix: string): Fault => ({ level: "error", message, fix });
export const warning = (message: string, fix: string): Fault => ({
  level: "warning",
  message,
  fix,
});

function missing(what: string, name: string, known: { name: string }[]): Fault {
  const near = closest(
    name,
    known.map((one) => one.name),
  );
  return error(
    `The database has no ${what}.`,
    `Remove it from explore(), or correct it.${near ? ` The nearest name is ${near}.` : ""}`,
  );
}

const unquoted = ([quoted]: ListedTable["tenant"][number]): string => quoted.slice(1, -1);

/** Where one table of an allow-list differs from the database. `all` is the whole list. */
export async function* tableFaults(
  listed: ListedTable,
  all: ListedTable[],
  catalog: CatalogTable[],
  dialect: Dialect,
): AsyncGenerator<Fault> {
  const { name, own, key, tenant, owner } = listed;
  const is = (wanted: string) => (other: string) => dialect.sameName(wanted, other);
  const table = catalog.find(({ schema, bareName, visible }) =>
    [`${schema}.${bareName}`, ...(visible ? [bareName] : [])].some(is(name)),
  );
  if (!table) return yield missing(`table ${name}`, name, catalog);
  const find = (column: string): CatalogColumn | undefined =>
    [...table.columns, ...(table.implicit ?? [])].find((one) => is(column)(one.name));

  for (const wanted of new Set([...own.map((one) => one.name), ...tenant.map(unquoted)])) {
    const column = find(wanted);
    const field = own.find((one) => one.name === wanted);
    if (!column) yield missing(`column ${name}.${wanted}`, wanted, table.columns);
    else if (!column.readable)
      yield error(
        `The role may not read ${name}.${wanted}.`,
        "Grant it SELECT, or remove the column.",
      );
    else {
      const fault = field && (await dialect.misfit(field, column, table));
      if (fault) yield fault;
    }
  }

  const identity = [...key.map((one) => one.name), ...tenant.map(unquoted)];
  const unique = table.unique.some((names) => names.every((one) => identity.some(is(one))));
  if (table.kind === "table" && !unique && !identity.some(is("rowid")) && identity.every(find)) {
    yield warning(
      `No unique index covers the key of ${name}, so a page or a join may fail.`,
      "Set `key` to its primary key, or add such an index.",
    );
  }
  const ignored = all
    .flatMap((other) =>
      other.tenant.map(unquoted).filter((one) => !other.key.some((part) => part.name === one)),
    )
    .find(find);
  if (tenant.length === 0 && !owner && ignored) {
    yield warning(
      `${name} has the tenant column ${ignored}, yet every caller may read all of its rows.`,
      "Give the table a `tenant`.",
    );
  }
}
