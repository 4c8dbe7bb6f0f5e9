import type { CatalogTable, ForeignKey } from "../../database/catalog.ts";
import { printable } from "../../printable.ts";
import { snake } from "../text.ts";

export interface Tenancy {
  /** The usual name of the column. */
  column: string;
  /** The column that says whose a row is, for each table that has one. */
  columns: Map<CatalogTable, string>;
}

const SURE = /^(tenant|org|organi[sz]ation|workspace)(_(id|uuid|key|slug))$|^tenant$/;
/** These name a tenant in some schemas, and an ordinary record in others. */
const LIKELY = /^(account|team|company|shop|store|site|business)_(id|uuid)$/;

/** The names of the table that a column such as `company_id` points to. */
export function pluralsOf(stem: string): string[] {
  return [`${stem}s`, `${stem}es`, stem.replace(/y$/, "ies"), stem];
}

/** The commonest first. */
function byCount(names: string[]): { name: string; count: number }[] {
  return [...Map.groupBy(names, (name) => name)]
    .map(([name, { length }]) => ({ name, count: length }))
    .toSorted((one, other) => other.count - one.count);
}

function guess(tables: CatalogTable[]): string | undefined {
  const real = tables.filter(({ kind }) => kind !== "internal");
  const counted = byCount(real.flatMap(({ columns }) => columns.map(({ name }) => snake(name))));
  const found =
    counted.find(({ name }) => SURE.test(name) && name.startsWith("tenant")) ??
    counted.find(({ name }) => SURE.test(name)) ??
    counted.find(({ name, count }) => LIKELY.test(name) && count > 1);
  return found?.name;
}

type Place = [table: CatalogTable, column: string];

const isKey = ([{ unique }, column]: Place): boolean => unique.some((one) => one.join() === column);

/** Where a column's values come from, after all the foreign keys that lead on from it. */
function originOf(tables: CatalogTable[], place: Place, seen = new Set<ForeignKey>()): Place {
  const [{ foreignKeys }, column] = place;
  const key = foreignKeys
    .filter((one) => one.columns.includes(column) && !seen.has(one))
    .toSorted((one, other) => one.columns.length - other.columns.length)[0];
  const parent = tables.find(({ name }) => name === key?.table);
  if (!key || !parent) return place;
  return originOf(tables, [parent, key.references[key.columns.indexOf(column)]!], seen.add(key));
}

/**
 * One name may stand for two things, as `account_id` does for a customer's and a ledger's. Only
 * the columns that lead to the table of the tenants, or nowhere, hold a tenant.
 */
function tenantPlaces(tables: CatalogTable[], named: Map<CatalogTable, string>): Place[] {
  const leads = [...named]
    .map((place) => ({ place, origin: originOf(tables, place) }))
    // A column that is only part of a key is another copy of the tenant.
    .filter(({ place, origin }) => origin !== place && isKey(origin));
  // A table with a tenant of its own is not that of the tenants, unless it is named after them.
  const isOwned = ([table, column]: Place): boolean => {
    const own = named.get(table) ?? column;
    const stem = snake(own).replace(/y?(_[a-z]+)?$/, "");
    const leadsOn = leads.some(({ place, origin }) => place[0] === table && origin[0] !== table);
    return own !== column && (leadsOn || !snake(table.bareName).startsWith(stem));
  };
  const nameOf = ([table, column]: Place): string => `${table.name}.${column}`;
  const origins = leads.map(({ origin }) => origin).filter((one) => !isOwned(one));
  const usual = byCount(origins.map(nameOf))[0]?.name;
  const strays = leads
    .filter(({ origin }) => nameOf(origin) !== usual)
    .map(({ place }) => place[0]);
  const kept = [...named].filter(([table]) => !strays.includes(table));
  // In the table of the tenants themselves, each may read its own row.
  return [...kept, ...origins.filter((one) => nameOf(one) === usual)];
}

/** `among` are the tables whose columns suggest a tenant, when none is `given`. */
export function findTenancy(
  tables: CatalogTable[],
  among: CatalogTable[],
  given?: string,
): Tenancy | undefined {
  const wanted = given ?? guess(among);
  if (wanted === undefined || given?.toLowerCase() === "none") return undefined;
  const spelling = snake(wanted);
  const columns = new Map<CatalogTable, string>();
  for (const table of tables) {
    const names = table.columns.map(({ name }) => name);
    const found = names.includes(wanted)
      ? wanted
      : names.find((name) => spelling && snake(name) === spelling);
    if (found) columns.set(table, found);
  }
  const column = byCount([...columns.values()])[0]?.name;
  if (!column) throw new Error(`No table has a column ${printable(wanted)}. Correct --tenant.`);
  return { column, columns: new Map(tenantPlaces(tables, columns)) };
}
