import type { Column, Kind } from "../../upstreams/sql/types.ts";
import { fail } from "../../util/errors.ts";
import { nearest } from "../../util/nearest.ts";
import type { Measure } from "./grammar.ts";

/** The columns that a query may name. */
export interface Allowed<Field extends Column> {
  name: string;
  fields: readonly Field[];
}

export type Period = "day" | "week" | "month";

const NUMBERS: readonly Kind[] = ["integer", "bigint", "real", "decimal"];

export const isTime = ({ kind }: Column): boolean => kind === "timestamp" || kind === "date";

/** A hidden column gets the same answer as one that does not exist. */
export function findField<Field extends Column>(table: Allowed<Field>, name: string): Field {
  const found = table.fields.find((field) => field.name === name);
  if (found) return found;
  const near = nearest(
    table.fields.map((field) => field.name),
    name,
  );
  return fail(
    `${table.name} has no column ${JSON.stringify(name.slice(0, 64))}. Nearest: ${near.join(", ")}.`,
  );
}

export function comparable<Field extends Column>(table: Allowed<Field>, name: string): Field {
  const field = findField(table, name);
  if (field.kind === "json") fail(`${name} is JSON, which cannot be compared, sorted or grouped.`);
  return field;
}

export function sortable<Field extends Column>(table: Allowed<Field>, name: string): Field {
  const field = comparable(table, name);
  if (field.list) fail(`${name} is a list, so it can only be filtered or grouped by.`);
  return field;
}

/** One entry of `group_by`. A row counts in the group of each member of a list. */
export function readGroup<Field extends Column>(
  table: Allowed<Field>,
  name: string,
): { name: string; field: Field; period?: Period } {
  const [, period, column = name] = /^(day|week|month)\((.+)\)$/.exec(name) ?? [];
  const field = comparable(table, column);
  if (period && !isTime(field))
    fail(`${period}() works on a date or a timestamp, and ${column} is ${field.kind}.`);
  return { name, field, period: period as Period | undefined };
}

/** One entry of `measures`. Only a count of rows has no field. */
export function readMeasure<Field extends Column>(
  table: Allowed<Field>,
  { fn, column }: Measure,
): { name: string; fn: Measure["fn"]; field?: Field } {
  if (!column || column === "*")
    return fn === "count" ? { name: fn, fn } : fail(`${fn} needs a column.`);
  const field = (fn === "count" ? findField : sortable)(table, column);
  const { kind } = field;
  const adds = fn === "sum" || fn === "avg";
  const orders = fn === "min" || fn === "max";
  if (adds ? !NUMBERS.includes(kind) : orders && (kind === "boolean" || kind === "uuid"))
    fail(`${fn} does not work on ${column}, which is ${kind}.`);
  return { name: `${fn}(${column})`, fn, field };
}

/** A double holds 15 digits for certain. Beyond them, each way of adding gives others. */
export const settled = (value: number): number => Number(value.toPrecision(15));
