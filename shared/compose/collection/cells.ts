import { splitPath } from "../../schema/field-path.ts";
import { parseColumn } from "../../upstreams/sql/types.ts";
import type { Column } from "../../upstreams/sql/types.ts";
import { formOf, isFinal } from "../../upstreams/sql/values.ts";
import type { ColumnSpec, ColumnType } from "./spec.ts";

export type Row = Record<string, unknown>;
/** Compares as the column's values do. */
export type Order = string | number | bigint;

export interface Field extends Column, Omit<ColumnSpec, "type" | "from"> {
  /** The raw value in a row. It may throw. */
  raw: (row: Row) => unknown;
}

// Seconds since 1970 stay below this until the year 5138, and milliseconds passed it in 1973.
const EPOCH_MS = 1e11;

/** Eight digits could be a date, and fourteen a date and time. */
const isEpochText = (raw: unknown): boolean =>
  typeof raw === "string" && /^(\d{10}(\.\d+)?|\d{13})$/.test(raw);

const isFilledText = (raw: unknown): boolean => typeof raw === "string" && raw !== "";

export function fieldOf(owner: string, name: string, given: ColumnType | ColumnSpec): Field {
  const { type = "text", from, ...rest } = typeof given === "string" ? { type: given } : given;
  const list = type.endsWith("[]");
  const column = parseColumn(owner, name, list ? type.slice(0, -2) : type);
  if (typeof from === "function") return { ...rest, ...column, list, raw: from };
  const path = from ? splitPath(from) : [name];
  const raw = (row: Row): unknown => {
    if (list) return addItems([], row, path, 0);
    let value: unknown = row;
    for (const key of path) value = member(value, key);
    return value;
  };
  return { ...rest, ...column, list, raw };
}

/** Rows are JSON, so what a value inherits is a function or its prototype. */
function member(value: unknown, key: string): unknown {
  const found = (value as Row | null | undefined)?.[key];
  return typeof found === "function" || key === "__proto__" ? null : found;
}

/** Adds each value at the path, through any lists. It runs for every row, so it makes no other list. */
function addItems(items: unknown[], value: unknown, path: string[], at: number): unknown[] {
  if (Array.isArray(value)) for (const item of value) addItems(items, item, path, at);
  else if (at === path.length) items.push(value);
  else if (typeof value === "object")
    addItems(items, member(value, path[at]!) ?? null, path, at + 1);
  // Text in place of an object is odd, where a missing member is only empty.
  else if (value !== undefined) items.push(NaN);
  return items;
}

/** A value in the one form of its type, as a database's would be, or `undefined` if it has none. */
export function typed(column: Column, raw: unknown): unknown {
  const { kind } = column;
  if (isFinal(column, raw)) return raw;
  if (raw === null || raw === undefined || (raw === "" && kind !== "json")) return null;
  if (kind === "json") return raw;
  const isEpoch = kind === "timestamp" && (typeof raw === "number" || isEpochText(raw));
  const value = isEpoch ? new Date(Number(raw) * (Number(raw) < EPOCH_MS ? 1000 : 1)) : raw;
  if (typeof value === "object" && !(value instanceof Date)) return undefined;
  const text = value instanceof Date ? (value.toJSON() ?? "") : String(value as string);
  // Services often write a day as its midnight.
  return formOf(column, kind === "date" ? text.slice(0, 10) : text);
}

/** Reads the cells of one call's rows, and keeps count of those that do not fit their column. */
export class Cells {
  readonly #odd = new Map<Field, { rows: WeakSet<Row>; count: number }>();

  /** The cell's value, with null for one that is empty or does not fit. A list is never null. */
  read(field: Field, row: Row): unknown {
    let raw: unknown;
    try {
      raw = field.raw(row);
    } catch {
      raw = NaN;
    }
    if (!field.list) return isFinal(field, raw) ? raw : this.#value(field, row, raw);
    if (field.kind === "text" && Array.isArray(raw) && raw.every(isFilledText)) return raw;
    const values: unknown[] = [];
    for (const item of Array.isArray(raw) ? raw : [raw]) {
      const value = this.#value(field, row, item);
      if (value !== null) values.push(value);
    }
    return values;
  }

  /** What the model must know of the cells that did not fit. */
  report(): string[] {
    return [...this.#odd].map(
      ([{ name, kind }, { count }]) =>
        `${count} of the rows read had a value in ${name} that is no ${kind}. It counts as empty.`,
    );
  }

  #value(field: Field, row: Row, raw: unknown): unknown {
    const value = Number.isNaN(raw) ? undefined : typed(field, raw);
    if (value !== undefined) return value;
    const { rows, count } = this.#odd.get(field) ?? { rows: new WeakSet(), count: 0 };
    this.#odd.set(field, { count: rows.has(row) ? count : count + 1, rows: rows.add(row) });
    return null;
  }
}

const HIGH_UNITS = /[\uD800-\uFFFF]/g;

export function orderOf({ kind }: Column, value: unknown): Order {
  if (typeof value !== "string") return Number(value);
  if (kind === "bigint" || kind === "decimal") return BigInt(value.replace(".", ""));
  // With its Z, a whole second would come after its fractions.
  if (kind === "timestamp") return value.slice(0, -1);
  // By code point, as databases sort: surrogates go after all other units.
  return value.replace(HIGH_UNITS, (unit) =>
    String.fromCharCode(unit.charCodeAt(0) + (unit >= "\uE000" ? -0x800 : 0x2000)),
  );
}

/** Nulls come last in both directions. */
export function compare(a: Order | null, b: Order | null, descending = false): number {
  if (a === b) return 0;
  if (a === null || b === null) return a === null ? 1 : -1;
  return a < b === descending ? 1 : -1;
}
