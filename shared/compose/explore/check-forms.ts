import { joined } from "../../upstreams/sql/joined.ts";
import type { Field } from "./table.ts";
import type { Scoped, Select } from "./select.ts";

interface Doubt {
  field: Field;
  /** The query's conditions on it, if any. */
  filter: string;
  tests: string[];
  failure: string;
}

/** The columns whose stored form a query relies on. */
export function checkedFields({ compared, where }: Select): Field[] {
  return compared ? [...new Set([...where.flatMap(({ field }) => field ?? []), ...compared])] : [];
}

/**
 * A query's limit, as SQL that fails if a value that would compare wrongly could change the answer.
 * The query itself would pass over such a row. Each filter's column is looked at before that filter
 * is trusted, and the other columns only in the rows that all filters leave.
 */
export function checkedLimit(select: Scoped): string {
  const { table, bindings, where, scans, limit } = select;
  const doubts = checkedFields(select).flatMap((field) => {
    const unfit = bindings.driver.unfit?.(field, field.ref);
    const filters = where.filter((one) => one.field === field).map(({ test }) => `(${test})`);
    return unfit ? { ...unfit, field, filter: filters.join(" and ") } : [];
  });
  if (doubts.length === 0) return String(limit);

  const views: string[] = [];
  let { source } = select;
  const narrow = (filter: string): void => {
    const name = `toolmask_${views.length}`;
    views.push(`${name} as not materialized (select * from ${source} as t where ${filter})`);
    source = name;
  };
  const probe = (some: { tests: string[]; failure: string }[]): string => {
    const cases = some.map(({ tests, failure }) => `when ${tests.join(" or ")} then ${failure}`);
    const any = joined(
      some.flatMap(({ tests }) => tests),
      "or",
    );
    return `coalesce((select case ${cases.join(" ")} end from ${source} as t where ${any} limit 1), 0)`;
  };
  // An index serves each test alone, but not an OR of them.
  const apart = ({ tests, failure }: Doubt): string[] =>
    tests.map((test) => probe([{ tests: [test], failure }]));

  const sure = where.filter(({ field }) => !doubts.some((doubt) => doubt.field === field));
  narrow(sure.map(({ test }) => `(${test})`).join(" and ") || "true");
  // The key has an index, which SQLite would pass over for a filter's.
  const isKey = ({ field, filter }: Doubt): boolean => !scans && !filter && field === table.key[0];
  const probes = doubts.filter(isKey).flatMap(apart);
  // Short filters go first: they are mostly tests of equality, which leave few rows.
  const filtered = doubts.filter(({ filter }) => filter);
  for (const doubt of filtered.sort((a, b) => a.filter.length - b.filter.length)) {
    probes.push(...apart(doubt));
    narrow(doubt.filter);
  }
  const rest = doubts.filter((doubt) => !doubt.filter && !isKey(doubt));
  probes.push(...(scans && rest.length > 0 ? [probe(rest)] : rest.flatMap(apart)));
  return `(with ${views.join(", ")} select ${limit} + ${joined(probes, "+")})`;
}
