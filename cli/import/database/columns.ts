import { load } from "../../../shared/tooling.ts";
import type { CatalogColumn, CatalogTable } from "../../database/catalog.ts";
import { whySensitive } from "./sensitive.ts";

const { isName } = await load.sqlTypes();

export const ODD_NAME = "a name that toolmask cannot use. Rename it in a view";

/** In an object literal, `__proto__` makes no member. */
export const isUsable = (name: string): boolean => isName(name) && name !== "__proto__";

export interface Columns {
  listed: CatalogColumn[];
  /** Why each of the others is left out, by its name. */
  omitted: Map<string, string>;
}

/** `added` are the columns that the user wants although they look sensitive. */
export function sortColumns(table: CatalogTable, added: Set<CatalogColumn>): Columns {
  const columns: Columns = { listed: [], omitted: new Map() };
  const whyNot = (column: CatalogColumn): string | undefined => {
    if (!column.readable) return "not readable by this role";
    if (!isUsable(column.name)) return ODD_NAME;
    if (!column.type) return "of a type that toolmask cannot read. Convert it in a view";
    return added.has(column) ? undefined : whySensitive(table, column);
  };
  for (const column of table.columns) {
    const why = whyNot(column);
    if (why) columns.omitted.set(column.name, why);
    else columns.listed.push(column);
  }
  return columns;
}

/** The columns that identify a row within one tenant. A view is trusted to have each `id` once. */
export function findKey(
  table: CatalogTable,
  listed: CatalogColumn[],
  tenant?: string,
  given?: string[],
): string[] | undefined {
  const trusted = given !== undefined || table.kind === "view";
  const fits = (name: string): boolean =>
    listed.some(
      (one) => one.name === name && (trusted || !one.nullable) && !/^json|\]$/.test(one.type!),
    );
  return (given ? [given] : [...table.unique, ...(trusted ? [["id"]] : [])])
    .map((names) => (names.length > 1 ? names.filter((name) => name !== tenant) : names))
    .find((names) => names.every(fits));
}
