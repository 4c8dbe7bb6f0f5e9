import { load } from "../../../shared/tooling.ts";
import type { SqlColumn } from "../../../shared/tooling.ts";
import type { CatalogTable } from "../../database/catalog.ts";
import { sameName } from "../../database/d1-catalog.ts";
import type { D1 } from "../../database/with-d1.ts";
import { error } from "./allow-list.ts";
import type { Dialect, Fault } from "./allow-list.ts";

const { d1 } = await load.d1();
const { decode } = await load.sqlValues();
const driver = d1("DB");

const SAMPLE_ROWS = 1000;

function reads(listed: SqlColumn, value: unknown): boolean {
  try {
    decode(listed, value);
    return true;
  } catch {
    return false;
  }
}

/** A finding names the kind of value, and never the value. */
async function misfit(db: D1, listed: SqlColumn, table: CatalogTable): Promise<Fault | undefined> {
  const column = driver.name(listed.name);
  // Any text will do as text, so none need be read.
  const value =
    listed.kind === "text" && !listed.list
      ? `iif(${column} is null, null, '')`
      : driver.exact(listed, driver.checked(listed, column));
  const from = `(select ${column} from ${driver.name(table.name)} limit ${SAMPLE_ROWS})`;
  const rows = await db.rows(`select distinct ${value}, typeof(${column}) from ${from}`);
  const [, stored] = rows.find(([one]) => !reads(listed, one)) ?? [];
  if (!stored) return undefined;
  const at = `${table.name}.${listed.name}`;
  if (stored === "null") return error(`${at} holds a null.`, "Add ? to its type.");
  return error(
    `${at} holds a value, stored as ${stored as string}, that cannot be read as ${listed.kind}.`,
    `List it as the type that it holds, such as "${stored === "blob" ? "text" : (stored as string)}", or convert it in a view.`,
  );
}

/** SQLite enforces no types, so some of each column's values are read. */
export function d1Dialect(db: D1): Dialect {
  return {
    sameName,
    misfit: (listed, _column, table) => misfit(db, listed, table),
    prepare: (statement) => db.rows(`explain ${statement.replace(/\?\d+/g, "(null)")}`),
  };
}
