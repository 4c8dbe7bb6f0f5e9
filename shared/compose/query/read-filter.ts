import * as v from "valibot";
import type { Column } from "../../upstreams/sql/types.ts";
import { isDay } from "../../upstreams/sql/values.ts";
import { fail } from "../../util/errors.ts";
import { resolveDay, resolveWindow, timeWindow, WINDOW_NAMES } from "../time-window.ts";
import { comparable, findField, isTime } from "./columns.ts";
import type { Allowed } from "./columns.ts";
import type { Comparison, Filter } from "./grammar.ts";

export interface Asking {
  zone: string;
  note: (prompt: string) => void;
}

/** One value, or everything from the start of a span up to its end. */
export type Operand = { value: unknown; span?: undefined } | { span: [from: string, to: string] };

/** What a filter means. A comparison holds if it does for any operand, and `ne` holds for null. */
export type Test<Field> = { field: Field } & (
  | { op: "is_null" | "not_null" }
  | { op: "contains" | "starts_with"; text: string }
  | { op: Comparison; operands: Operand[] }
);

/** A window, or a day given for a time, stands for a span. */
function operandOf(field: Column, value: unknown, { zone, note }: Asking): Operand {
  if (!isTime(field)) return { value };
  const isDate = field.kind === "date";
  if (v.is(timeWindow, value)) {
    const { from, to, firstDay, lastDay } = resolveWindow(value, zone);
    note(`${value} is ${firstDay} to ${lastDay} in ${zone}.`);
    return { span: isDate ? [firstDay, resolveDay(lastDay, "UTC").to.slice(0, 10)] : [from, to] };
  }
  if (isDate || typeof value !== "string") return { value };
  if (isDay(value)) {
    const { from, to } = resolveDay(value, zone);
    return { span: [from, to] };
  }
  if (/^[\d-]{10}[T ][\d:.]+$/.test(value)) fail("End a time with Z or an offset such as +01:00.");
  return { value };
}

/** Checks a filter against the allowed columns. On a list, `contains` asks for a whole member. */
export function readFilter<Field extends Column>(
  table: Allowed<Field>,
  { column, op, value }: Filter,
  asking: Asking,
): Test<Field> {
  if (op === "is_null" || op === "not_null") {
    const field = findField(table, column);
    // Ignoring `is_null: false` would give the opposite of what was meant.
    if (value !== undefined && value !== true && value !== "") fail(`${op} takes no value.`);
    return { field, op };
  }
  const field = comparable(table, column);
  if (value === undefined) fail(`${op} on ${column} needs a value. For none, use is_null.`);
  const operands = (): Operand[] => [value].flat().map((one) => operandOf(field, one, asking));
  if (op === "in") return { field, op: "eq", operands: operands() };
  if (Array.isArray(value)) fail(`${op} takes one value. For a list, use in.`);
  if (op === "contains" || op === "starts_with") {
    if (field.kind === "text") return { field, op, text: String(value) };
    if (field.list && op === "contains") return { field, op: "eq", operands: operands() };
    fail(`${op} works on text, and ${column} is ${field.kind}.`);
  }
  if (op !== "during") return { field, op, operands: operands() };
  if (!isTime(field))
    fail(`during works on a date or a timestamp, and ${column} is ${field.kind}.`);
  if (!v.is(timeWindow, value) && !isDay(String(value)))
    fail(`during takes a date or one of ${WINDOW_NAMES.join(", ")}.`);
  return { field, op: "eq", operands: operands() };
}
