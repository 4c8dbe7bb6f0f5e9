import { MaskError } from "../../util/errors.ts";
import type { Rows } from "./driver.ts";
import type { Column } from "./types.ts";

interface Key extends Column {
  at: number;
  descending: boolean;
}

const ORDER = /^(.*)\border\s+by\b(.*?)(?:\blimit\b.*)?$/is;
const KEY = /^\s*(\w+\.)?(\w+)(?:\s+asc|\s+(desc))?(?:\s+nulls\s+\w+)?\s*$/i;

/** The first keys of a statement's ORDER BY, as far as they are plainly columns that it returns. */
export function sortKeys(statement: string, columns: readonly Column[]): Key[] {
  let flat = statement.replace(/'[^']*'/g, "''").replace(/["`]/g, "");
  while (/\([^()]*\)/.test(flat)) flat = flat.replace(/\([^()]*\)/g, "#");
  const [, list = "", order = ""] = ORDER.exec(flat) ?? [];
  const keys: Key[] = [];
  for (const key of order.split(",")) {
    const [, table, name = "", descending] = KEY.exec(key) ?? [];
    const at = columns.findIndex((column) => column.name.toLowerCase() === name.toLowerCase());
    // The column of that name may come from another table.
    const listed = new RegExp(
      String.raw`(?:select|,)\s*${table}(?:${name}|\*)\s*(?:,|from\b)`,
      "i",
    );
    if (at < 0 || (table && !listed.test(list))) break;
    keys.push({ ...columns[at]!, at, descending: Boolean(descending) });
  }
  return keys;
}

function rank({ kind }: Key, value: string): string | bigint {
  return kind === "decimal" ? BigInt(value.replace(".", "")) : value.slice(0, -1);
}

/** SQLite sorts times and decimals that are stored as text letter by letter. */
export function checkOrder(rows: Rows, keys: readonly Key[]): void {
  for (let at = 1; at < rows.length; at++) {
    const [before, after] = [rows[at - 1]!, rows[at]!];
    const key = keys.find((one) => before[one.at] !== after[one.at]);
    if (key?.kind !== "timestamp" && key?.kind !== "decimal") continue;
    const [first, second] = [before[key.at], after[key.at]];
    if (typeof first !== "string" || typeof second !== "string") continue;
    if (rank(key, first) > rank(key, second) === key.descending) continue;
    const found = `The database has values in ${key.name} that do not sort as they are stored`;
    const fix =
      key.kind === "decimal" ? `cast(${key.name} as numeric)` : `unixepoch(${key.name}, 'subsec')`;
    throw new MaskError(
      "response",
      { detail: `${found}. Write ORDER BY ${fix}.` },
      `${found}, so this tool cannot order them. Tell the user.`,
    );
  }
}
