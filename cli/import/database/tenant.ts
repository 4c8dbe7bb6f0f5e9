import type { CatalogTable } from "../../database/catalog.ts";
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

  // In the table of the tenants themselves, each may read its own row.
  for (const [table, own] of new Map(columns)) {
    const key = table.foreignKeys.find(({ columns }) => columns.join() === own);
    const parent = tables.find(({ name }) => name === key?.table);
    if (parent && !columns.has(parent)) columns.set(parent, key!.references[0]!);
  }
  return { column, columns };
}
