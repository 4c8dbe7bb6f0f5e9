import { MaskError } from "../../mask/errors.ts";
import type { Setting } from "../../mask/setting.ts";
import type { Column, Kind, Type } from "./types.ts";
import { encode } from "./values.ts";

export type Value = string | number | null;
export type Rows = unknown[][];

export interface Query {
  text: string;
  values: Value[];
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
  /** The name of the function that finds text in text, counting from 1. */
  readonly position: string;
  /** It can stop a statement that is under way. */
  readonly stops?: boolean;
  read(binding: unknown, query: Query, limits: Limits): Promise<Rows>;
  /** The statement has a RETURNING clause. It is undone unless it touches 1 to `maxRows` rows. */
  write(binding: unknown, query: Query, maxRows: number, limits: Limits): Promise<Rows>;
}

const REFUSALS = {
  no_rows: "No row matched, so nothing was changed. Check the arguments.",
  too_many_rows: "This would touch more rows than the tool may, so nothing was changed.",
  unique: "A record with this value exists already, so nothing was changed.",
  foreign_key: "This would break a link between records, so nothing was changed.",
  check: "The database does not allow one of these values, so nothing was changed.",
  not_null: "A required value is missing, so nothing was changed.",
};

export type Refusal = keyof typeof REFUSALS;

export function refusal(code: Refusal, detail?: string): MaskError {
  return new MaskError("rejected", { code, detail }, REFUSALS[code]);
}

export function bound(driver: Driver, column: Column, value: unknown): Value {
  const encoded = encode(column, value);
  return encoded === null ? null : driver.value(column, encoded);
}
