import type { Setting } from "../../mask/setting.ts";
import { MaskError } from "../../util/errors.ts";
import { memberOf } from "./types.ts";
import type { Column, Kind, Type } from "./types.ts";
import { encode } from "./values.ts";

export type Value = string | number | null;
export type Rows = unknown[][];
export type Span = "day" | "week" | "month" | "year";

/** A value that `run` passes to a statement. */
export interface Param extends Column {
  /** The column that the statement puts it in or compares it with, as far as that is plain. */
  column: string;
}

export interface Query {
  text: string;
  values: Value[];
  /** What the first of the values are, so that a refusal can name one. */
  params?: readonly Param[];
  /** The columns that it filters, sorts, groups or adds by, whose types it relies on. */
  compared?: { from: string; columns: readonly (Column & { ref: string })[] };
}

export interface Limits {
  /** Given to a driver that `stops`. */
  signal?: AbortSignal;
  timeoutMs: number;
}

/** All that differs between databases. Its functions of SQL get no text from a model. */
export interface Driver {
  readonly binding: Setting<unknown>;
  /** Matches the database's own placeholders, which a statement must not hold. */
  readonly placeholders: RegExp;
  placeholder(position: number): string;
  /** Quotes a name that `checkName` has passed. */
  name(name: string): string;
  /** How to bind an encoded value. */
  value(type: Type, encoded: string): Value;
  /** How to bind a list of encoded values. */
  list(member: Type, encoded: string[]): string;
  /** Gives a placeholder its type. */
  cast(type: Type, placeholder: string): string;
  /** Makes a value leave the database with no rounding. */
  exact(type: Type, expression: string): string;
  /** Spoils a value that is stored in a form that would not sort as its type does. */
  checked(type: Type, expression: string): string;
  /** The kinds that need neither `exact` nor `checked` when they arrive as these JavaScript types. */
  readonly plain: Partial<Record<Kind, "string" | "number">>;
  /** A form that compares, sorts, groups and adds alike in every database. */
  comparable(type: Type, expression: string): string;
  /** Undoes `comparable`. */
  restore(type: Type, expression: string): string;
  /** A form that an index holds, which sorts as `comparable` does but tells fewer values apart. */
  coarse?(type: Type, expression: string): string | undefined;
  /** A `comparable` value in a form that adds up with less rounding. */
  addend?(type: Type, expression: string): string;
  /** A test of equality, where a type has several stored spellings. */
  equals?(type: Type, stored: string, given: string): string | undefined;
  /** The same between two columns, in a form that an index on `sought` serves. */
  joins?(type: Type, sought: string, other: string): string | undefined;
  /** Where a column can hold anything: the tests for a value that would compare wrongly, and SQL that fails for it. */
  unfit?(column: Column, expression: string): { tests: string[]; failure: string } | undefined;
  /** Makes the comparisons with a statement's parameters hold for every stored form, or refuses it. */
  adapt?(owner: string, statement: string, params: readonly Param[]): string;
  /** SQL that fails the statement for its size. It is given any value of the row. */
  tooLarge(value: string): string;
  /** A number in SQL that fails the statement, since a table has a key twice. It is given the count. */
  twice(table: string, count: string): string;
  /** It has lateral joins. */
  lateral?: boolean;
  /** A SELECT of a list's members that are not null, as a column with this quoted name. */
  members(list: string, name: string): string;
  /** What to join for a row for each distinct `value` in `from`, which may refer to the row before. */
  spread(value: string, from: string): string;
  /** A time as seconds since 1970. */
  seconds(time: string): string;
  /** The first day of the span that holds a date, or a time at `offset` seconds ahead of UTC. */
  firstDay(span: Span, type: Type, value: string, offset: string): string;
  /** The name of the function that finds text in text, counting from 1. */
  readonly position: string;
  /** It can stop a statement that is under way. */
  readonly stops?: boolean;
  read(binding: unknown, query: Query, limits: Limits): Promise<Rows>;
  /** It is undone unless it touches 1 to `maxRows` rows. */
  write(binding: unknown, query: Write, limits: Limits): Promise<Rows>;
}

export interface Write extends Query {
  maxRows: number;
  /** What to return of each touched row. */
  returning: readonly Column[];
}

export function bound(driver: Driver, column: Column, value: unknown): Value {
  if (column.list && !(value === null && column.nullable)) {
    if (!Array.isArray(value))
      throw new MaskError("input", {}, `The value for ${column.name} must be a list.`);
    const member = memberOf(column);
    return driver.list(
      member,
      value.map((one) => encode(member, one)!),
    );
  }
  const encoded = encode(column, value);
  return encoded === null ? null : driver.value(column, encoded);
}
