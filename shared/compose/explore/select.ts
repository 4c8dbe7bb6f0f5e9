import type { Column } from "../../upstreams/sql/types.ts";
import type { Bindings } from "./bindings.ts";
import type { Field, Table } from "./catalog.ts";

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
  columns: (Column & { ref: string })[];
  where: Condition[];
  /** What it sorts, groups or adds by. If given, these and the conditions' columns are checked. */
  compared?: Field[];
  /** It reads every row that the conditions leave. */
  scans?: boolean;
  groups: string[];
  order: string[];
  limit: number;
}

export function orderBy(expression: string, nullable: boolean, descending = false): string {
  // The databases differ on where nulls go. Saying so when there are none would cost the index.
  return `${expression} ${descending ? "desc" : "asc"}${nullable ? " nulls last" : ""}`;
}
