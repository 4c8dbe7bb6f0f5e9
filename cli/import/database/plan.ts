import { columnOf } from "../../database/catalog.ts";
import type { CatalogColumn, CatalogTable } from "../../database/catalog.ts";
import { printable } from "../../printable.ts";
import { chooseTables, homeOf, matching } from "./choose.ts";
import { findKey, isUsable, ODD_NAME, sortColumns } from "./columns.ts";
import type { DatabaseOptions } from "./options.ts";
import { findOwner, findRelations } from "./relations.ts";
import type { TableDraft } from "./table-draft.ts";
import { findTenancy } from "./tenant.ts";

export interface Plan {
  /** The usual tenant column. */
  tenant?: string;
  drafts: TableDraft[];
  /** Why each table is left out, by its name. */
  skipped: Map<string, string>;
}

type Find = (pattern: string) => CatalogTable[];

/** The columns of --add, which are written as `table.column`. */
function addedColumns(names: string[], find: Find): Set<CatalogColumn> {
  const columns = names.flatMap((name) => {
    const [, tables, column = ""] = /^(.+)\.([^.]+)$/.exec(name) ?? [];
    const found = tables ? find(tables).flatMap((table) => columnOf(table, column) ?? []) : [];
    if (found.length > 0) return found;
    throw new Error(`--add takes table.column, and there is no ${printable(name)}.`);
  });
  return new Set(columns);
}

function givenKeys(texts: string[], find: Find): Map<CatalogTable, string[]> {
  const keys = texts.flatMap((text) => {
    const [, tables, list] = /^([^=]+)=(.+)$/.exec(text) ?? [];
    if (!list) throw new Error("Write --key as table=column, with commas between several columns.");
    const names = list.split(",").map((name) => name.trim());
    return find(tables!).map((table): [CatalogTable, string[]] => {
      const lacking = names.find((name) => !columnOf(table, name));
      if (lacking === undefined) return [table, names];
      throw new Error(printable(`--key: ${table.name} has no column ${lacking}.`));
    });
  });
  return new Map(keys);
}

function whyNoKey(table: CatalogTable, omitted: Map<string, string>): string {
  const hidden = table.unique.flat().find((name) => omitted.has(name));
  const why = hidden
    ? `keyed by ${hidden}, which is left out (${omitted.get(hidden)})`
    : "without a key";
  return `${why}. Name the columns that identify a row with --key table=column`;
}

/** Decides what the allow-list holds. A table that might show one tenant another's rows stays out. */
export async function planDraft(
  tables: CatalogTable[],
  options: DatabaseOptions,
  schema?: string,
): Promise<Plan> {
  const home = homeOf(tables, schema);
  const find: Find = (pattern) => matching(tables, pattern, home);
  const added = addedColumns(options.add ?? [], find);
  const keys = givenKeys(options.key ?? [], find);
  const shared = (options.shared ?? []).flatMap(find);
  const { chosen, skipped } = await chooseTables(tables, home, options.tables);
  // A chosen table may have its tenant from one that is not, in its own schema or another.
  const near = new Set(chosen);
  for (const { foreignKeys } of near)
    for (const table of tables)
      if (foreignKeys.some((key) => key.table === table.name)) near.add(table);
  const schemas = new Set([...near].map((table) => table.schema));
  const among = tables.filter((table) => home(table) || schemas.has(table.schema));
  const tenancy = findTenancy(tables, among, options.tenant);

  const skip = ({ name }: CatalogTable, why: string): [] => (skipped.set(name, why), []);
  const keyed = chosen.flatMap((table): TableDraft | [] => {
    const tenant = tenancy?.columns.get(table);
    const { listed, omitted } = sortColumns(table, added);
    if (![table.schema, table.bareName, tenant ?? "_"].every(isUsable))
      return skip(table, ODD_NAME);
    if (listed.length === 0 || (tenant && !columnOf(table, tenant)!.readable))
      return skip(table, "without a column that can be listed, or not readable by this role");
    const key = findKey(table, listed, tenant, keys.get(table));
    if (!key) return skip(table, whyNoKey(table, omitted));
    // Every row that a caller sees has the same tenant, so the column would only cost tokens.
    const shown = listed.filter(({ name }) => name !== tenant || key.includes(name));
    return { table, listed: shown, omitted, key, tenant, relations: [] };
  });

  const isSafe = (draft: TableDraft): boolean => {
    if (draft.tenant || findOwner(draft) || shared.includes(draft.table)) return true;
    if (tenancy) {
      const why = `without ${tenancy.column}, or a drafted parent that it belongs to`;
      skip(draft.table, `${why}. If every tenant may read it, name it in --shared`);
    } else if (draft.table.rowSecurity && options.tenant === undefined) {
      const why = "under row-level security, which this role may bypass";
      skip(draft.table, `${why}. Pass --tenant with its owner's column, or with none`);
    }
    return !skipped.has(draft.table.name);
  };
  // A table that stays out takes with it those that belong to it.
  const settle = (all: TableDraft[]): TableDraft[] => {
    for (const draft of all) {
      draft.relations = findRelations(draft, all);
      draft.owner = undefined;
    }
    const safe = all.filter(isSafe);
    return safe.length === all.length ? all : settle(safe);
  };
  return { tenant: tenancy?.column, drafts: settle(keyed), skipped };
}
