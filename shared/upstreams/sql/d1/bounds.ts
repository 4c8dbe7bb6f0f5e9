import { unfitFailure } from "./failure.ts";

/** The stored text that a comparison of times can match, which a plain index finds. */
export interface Bound {
  column: string;
  /** It is at least this time, or else at most. */
  lower: boolean;
  given: string;
}

export function bounds(column: string, sign: string, given: string): Bound[] {
  if (/<>|!=/.test(sign)) return [];
  const ends = sign.startsWith(">") ? [true] : sign.startsWith("<") ? [false] : [true, false];
  return ends.map((lower) => ({ column, lower, given }));
}

/** It allows for any offset. A time that cannot be read bounds nothing, so that its comparison fails. */
function edge({ lower, given }: Bound): string {
  if (!lower) return `coalesce(date(${given}, '+2 days'), 'a')`;
  const day = `date(${given}, '-1 day')`;
  return /^\?\d+$/.test(given) ? day : `coalesce(${day}, '')`;
}

const within = (bound: Bound): string =>
  `${bound.column} ${bound.lower ? ">=" : "<"} ${edge(bound)}`;

/**
 * Where an index holds what is no ISO time: numbers and text that starts with a day, a month or a
 * letter, and 2026/01/31, which sorts after every ISO time of its year. A DATETIME column would read
 * an edge of digits alone as a number.
 */
function strays(column: string, own: readonly Bound[]): string[] {
  const years = own
    .filter(({ lower }) => !lower)
    .map(({ given }) => `strftime('%Y.-', ${given}) and strftime('%Y~', ${given})`);
  const ranges = ["-9e999 and '1900-'", "'21 -' and x'ff'", ...years];
  return ranges.map((range) => `${column} between ${range}`);
}

const byColumn = (all: readonly Bound[]): [string, Bound[]][] => [
  ...Map.groupBy(all, ({ column }) => column),
];

/** Bounds that let strays through, to fail the comparison. SQLite may pass over an index for an OR. */
export function seeks(all: readonly Bound[]): string[] {
  return byColumn(all).map(
    ([column, own]) => `(${[own.map(within).join(" and "), ...strays(column, own)].join(" or ")})`,
  );
}

/**
 * Bounds with no OR. Subqueries look for strays among `rows`, a FROM with its WHERE. They stand in the
 * lower bound, so that they run even if the span is empty.
 */
export function probed(all: readonly Bound[], rows: string): string[] {
  return byColumn(all).flatMap(([column, own]) => {
    const probes = strays(column, own).map(
      (test) => `(select ${unfitFailure("timestamp", column)} ${rows}
        and ${test} and ${column} not glob '[0-9][0-9][0-9][0-9]-*')`,
    );
    const lowest = [
      `coalesce(${probes.join(", ")}, '')`,
      ...own.filter(({ lower }) => lower).map(edge),
    ];
    return [
      `${column} >= max('', ${lowest.join(", ")})`,
      ...own.filter(({ lower }) => !lower).map(within),
    ];
  });
}
