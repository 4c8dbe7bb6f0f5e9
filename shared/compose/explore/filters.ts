import * as v from "valibot";
import { joined } from "../../upstreams/sql/joined.ts";
import { isDay } from "../../upstreams/sql/values.ts";
import { fail } from "../../util/errors.ts";
import { resolveDay, resolveWindow, timeWindow, WINDOW_NAMES } from "../time-window.ts";
import type { Bindings } from "./bindings.ts";
import { findField, sortable } from "./catalog.ts";
import type { Field } from "./catalog.ts";
import type { Context } from "./context.ts";
import type { Condition } from "./select.ts";
import { matcher } from "./text.ts";

const SIGNS = { eq: "=", ne: "<>", gt: ">", gte: ">=", lt: "<", lte: "<=" };
type Comparison = keyof typeof SIGNS;
const OTHERS = ["in", "contains", "starts_with", "during", "is_null", "not_null"] as const;

const Scalar = [v.pipe(v.string(), v.maxLength(1000)), v.number(), v.boolean()] as const;

const Filter = v.object({
  column: v.string(),
  op: v.picklist([...(Object.keys(SIGNS) as Comparison[]), ...OTHERS]),
  value: v.optional(
    v.pipe(
      v.union([...Scalar, v.pipe(v.array(v.union(Scalar)), v.minLength(1), v.maxLength(50))]),
      v.description(`A list for in. For during: ${WINDOW_NAMES.join(", ")}`),
    ),
  ),
});
export type Filter = v.InferOutput<typeof Filter>;

export const Filters = v.optional(
  v.pipe(v.array(Filter), v.maxLength(20), v.description("All must hold")),
);

/** A window, or a day given for a time, stands for everything from `from` up to `to`. */
function spanOf(
  { kind }: Field,
  value: unknown,
  { zone, note }: Context,
): [string, string] | undefined {
  if (kind !== "timestamp" && kind !== "date") return undefined;
  if (v.is(timeWindow, value)) {
    const { from, to, firstDay, lastDay } = resolveWindow(value, zone);
    note(`${value} is ${firstDay} to ${lastDay} in ${zone}.`);
    return kind === "date" ? [firstDay, resolveDay(lastDay, "UTC").to.slice(0, 10)] : [from, to];
  }
  if (kind === "date" || typeof value !== "string") return undefined;
  if (isDay(value)) {
    const { from, to } = resolveDay(value, zone);
    return [from, to];
  }
  if (/^[\d-]{10}[T ][\d:.]+$/.test(value)) fail("End a time with Z or an offset such as +01:00.");
  return undefined;
}

/** A comparison on the form that an index holds. */
export function indexed(field: Field, sign: string, value: unknown, bindings: Bindings): string {
  if (!field.coarse) return `${field.order} ${sign} ${bindings.comparable(field, value)}`;
  return `${field.coarse} ${sign} ${bindings.coarse(field, value)}`;
}

function compareValue(field: Field, op: Comparison, value: unknown, bindings: Bindings): string {
  const given = bindings.comparable(field, value);
  const equal = bindings.driver.equals?.(field, field.ref, given);
  if (equal && (op === "eq" || op === "ne")) return op === "eq" ? equal : `not (${equal})`;
  const exact = `${field.order} ${SIGNS[op]} ${given}`;
  if (!field.coarse || op === "ne") return exact;
  return `(${indexed(field, SIGNS[op].replace(/=?$/, "="), value, bindings)} and ${exact})`;
}

function compare(field: Field, op: Comparison, value: unknown, context: Context): string {
  const span = spanOf(field, value, context);
  if (!span) return compareValue(field, op, value, context.bindings);
  // A span starts and ends on a whole second, where the coarse form is exact.
  const side = (sign: string, to: string): string => indexed(field, sign, to, context.bindings);
  const [from, to] = span;
  if (op === "eq") return `(${side(">=", from)} and ${side("<", to)})`;
  if (op === "ne") return `${side("<", from)} or ${side(">=", to)}`;
  if (op === "gte" || op === "lt") return side(SIGNS[op], from);
  return side(op === "gt" ? ">=" : "<", to);
}

function condition({ column, op, value }: Filter, context: Context): string {
  const { table, bindings } = context;
  if (op === "is_null" || op === "not_null") {
    const { ref } = findField(table, column);
    // Ignoring `is_null: false` would give the opposite of what was meant.
    if (value !== undefined && value !== true && value !== "") fail(`${op} takes no value.`);
    return `${ref} is ${op === "is_null" ? "null" : "not null"}`;
  }
  const field = sortable(table, column);
  if (value === undefined) fail(`${op} on ${column} needs a value. For none, use is_null.`);
  if (op === "in") {
    const tests = [value].flat().map((item) => compare(field, "eq", item, context));
    return joined(tests, "or");
  }
  if (Array.isArray(value)) fail(`${op} takes one value. For a list, use in.`);
  if (op === "contains" || op === "starts_with") {
    if (field.kind !== "text") fail(`${op} works on text, and ${column} is ${field.kind}.`);
    return matcher(bindings, String(value), op)(field);
  }
  if (op === "during") {
    if (field.kind !== "timestamp" && field.kind !== "date")
      fail(`during works on a date or a timestamp, and ${column} is ${field.kind}.`);
    if (!v.is(timeWindow, value) && !isDay(String(value)))
      fail(`during takes a date or one of ${WINDOW_NAMES.join(", ")}.`);
    return compare(field, "eq", value, context);
  }
  const test = compare(field, op, value, context);
  // To a reader, a row with no source is one whose source is not "search".
  return op === "ne" ? `${test} or ${field.ref} is null` : test;
}

export function conditions(filters: Filter[] = [], context: Context): Condition[] {
  return filters.map((filter) => ({
    test: condition(filter, context),
    field: findField(context.table, filter.column),
  }));
}
