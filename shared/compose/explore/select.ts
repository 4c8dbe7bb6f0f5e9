import type { Bindings } from "./bindings.ts";
import type { Field, Table } from "./table.ts";

/** Stands for a text that is over its share in the quick form. */
export const TOO_LONG = "toolmask_long";

export interface Condition {
  test: string;
  /** The listed column that it compares. */
  field?: Field;
}

/** The parts of a SELECT, made only of the allow-list's names and of placeholders. */
export interface Select {
  table: Table;
  bindings: Bindings;
  columns: Omit<Field, "order">[];
  where: Condition[];
  /** What it sorts, groups or adds by. If given, these and the conditions' columns are checked. */
  compared?: Field[];
  /** It reads every row that the conditions leave. */
  scans?: boolean;
  /** Joins that give a row for each member of a list. */
  spread?: string;
  groups: string[];
  order: string[];
  limit: number;
  /** In place of the masks' own, for rows that the model does not get. */
  maxRows?: number;
}

/** With the tenant among its conditions. */
export interface Scoped extends Select {
  /** The table, or a subquery that adds the parents' columns. */
  source: string;
}

export function orderBy(expression: string, nullable: boolean, descending = false): string {
  // The databases differ on where nulls go. Saying so when there are none would cost the index.
  return `${expression} ${descending ? "desc" : "asc"}${nullable ? " nulls last" : ""}`;
}
