import type { Driver } from "../../upstreams/sql/driver.ts";
import { rowSize } from "../../upstreams/sql/size.ts";
import type { Column } from "../../upstreams/sql/types.ts";
import { CUT, ROOM } from "../query/shorten.ts";
import { checkedLimit } from "./check-forms.ts";
import { TOO_LONG } from "./select.ts";
import type { Scoped } from "./select.ts";

/** About the most that one query reads: far more than a page can show. */
export const PAGE_BYTES = 512 * 1024;

const clause = (keyword: string, parts: string[], between: string): string =>
  parts.length > 0 ? ` ${keyword} ${parts.join(between)}` : "";

const isLong = ({ kind, list }: Column): boolean => list || kind === "text" || kind === "json";

/** A null may stand for a value that the database could not send, so it proves nothing. */
export function plainType(driver: Driver, { kind, nullable, list }: Column): string | undefined {
  return nullable || list ? undefined : driver.plain[kind];
}

/**
 * The quick form gives each text an equal share of `PAGE_BYTES`, and leaves out conversions that are
 * seldom needed. The careful form converts all, lets a text fill a page, and stops after `PAGE_BYTES`.
 * Its last column is 1 for a row that starts beyond them.
 */
export function compile(select: Scoped, careful: boolean): string {
  const { source, spread, bindings, columns, where, groups, order, limit } = select;
  const { driver } = bindings;
  const share = PAGE_BYTES / Math.max(columns.filter(isLong).length, 1);
  const characters = Math.floor(Math.min(share / 2, ROOM));
  const list = columns.map((column) => {
    const value =
      careful || !plainType(driver, column)
        ? driver.exact(column, driver.checked(column, column.ref))
        : column.ref;
    if (!isLong(column)) return value;
    if (!careful)
      return `case when octet_length(${value}) > ${Math.floor(share / limit)} then '${TOO_LONG}' else ${value} end`;
    // A character has up to 4 bytes.
    return `case when octet_length(${value}) > ${characters * 4}
      then substr(${value}, 1, ${characters}) || '${CUT}' else ${value} end`;
  });
  const tests = where.map(({ test }) => `(${test})`);
  const names = columns.map((_, at) => `c${at}`);
  const named = careful ? list.map((value, at) => `${value} as ${names[at]}`) : list;
  const text = `select ${named.join(", ")} from ${source} as t${spread ? ` ${spread}` : ""}${clause("where", tests, " and ")}${clause("group by", groups, ", ")}${clause("order by", order, ", ")} limit ${checkedLimit(select)}`;
  if (!careful) return text;
  const upTo = (rows: number): string =>
    `coalesce(sum(${rowSize(columns, names)}) over (rows between unbounded preceding and ${rows} preceding), 0)`;
  // One row beyond the last that fits shows that there is more.
  const state = `case when ${upTo(2)} > ${PAGE_BYTES} then null when ${upTo(1)} > ${PAGE_BYTES} then 1 else 0 end`;
  return `select * from (select *, ${state} as beyond from (${text}) as r) as s where beyond is not null`;
}
