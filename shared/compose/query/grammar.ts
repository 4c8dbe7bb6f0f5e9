import * as v from "valibot";
import { WINDOW_NAMES } from "../time-window.ts";

// The arguments with which a model queries a table or a collection.

export const COMPARISONS = ["eq", "ne", "gt", "gte", "lt", "lte"] as const;
export type Comparison = (typeof COMPARISONS)[number];
const OTHERS = ["in", "contains", "starts_with", "during", "is_null", "not_null"] as const;

const Scalar = [v.pipe(v.string(), v.maxLength(1000)), v.number(), v.boolean()] as const;

const Value = v.union([
  ...Scalar,
  v.pipe(v.array(v.union(Scalar)), v.minLength(1), v.maxLength(50)),
]);

export interface Filter {
  column: string;
  op: Comparison | (typeof OTHERS)[number];
  value?: v.InferOutput<typeof Value>;
}

/** Where no column holds times, the model need not read about them. */
export function filtersOf(times: boolean): v.OptionalSchema<v.GenericSchema<Filter[]>, undefined> {
  const about = `A list for in${times ? `. For during: ${WINDOW_NAMES.join(", ")}` : ""}`;
  const filter = v.object({
    column: v.string(),
    op: v.picklist([...COMPARISONS, ...OTHERS.filter((op) => times || op !== "during")]),
    value: v.optional(v.pipe(Value, v.description(about))),
  });
  return v.optional(v.pipe(v.array(filter), v.maxLength(20), v.description("All must hold")));
}

export const Filters = filtersOf(true);

const Measure = v.object({
  fn: v.picklist(["count", "count_distinct", "sum", "avg", "min", "max"]),
  column: v.optional(v.string()),
});
export type Measure = v.InferOutput<typeof Measure>;

export const Measures = v.pipe(v.array(Measure), v.minLength(1), v.maxLength(8));

export const GroupBy = v.pipe(v.array(v.string()), v.maxLength(4));

export const Scalars = v.array(v.nullable(v.union([v.string(), v.number(), v.boolean()])));

/** Catches a cursor that is passed to another query by mistake. It guards nothing. */
export function markOf(query: unknown): number {
  const text = JSON.stringify(query);
  let hash = 0;
  for (let at = 0; at < text.length; at++) hash = (Math.imul(hash, 31) + text.charCodeAt(at)) | 0;
  return (hash >>> 0) % 99_991;
}

export const OTHER_QUERY =
  "This cursor is from another query. Repeat that query's arguments, or leave it out.";
