import { MaskError } from "../../util/errors.ts";
import { holdsRounded, losesDigits, mayRound, parseExact } from "../../util/json.ts";
import { memberOf } from "./types.ts";
import type { Column, Kind, Type } from "./types.ts";

const WHOLE = /^-?\d+$/;
const NUMBER = /^(-?)(\d+)(?:\.(\d+))?(?:e([+-]?\d{1,3}))?$/i;
const UUID = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i;
const TIME =
  /^(\d{4}-\d\d-\d\d)[T ]((?:[01]\d|2[0-3]):[0-5]\d)(:[0-5]\d)?(\.\d{1,9})? ?(Z|[+-]\d\d(?::?\d\d)?)?$/;
// Most stored times have their final form already, on a day that every year has.
const PLAIN_TIME =
  /^[12]\d{3}-(?!02-(?:29|30)|(?:0[2469]|11)-31)(?:0[1-9]|1[0-2])-(?:0[1-9]|[12]\d|3[01])T(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:\.\d{0,5}[1-9])?Z$/;

function decimal(value: string, scale: number): string | undefined {
  const [, sign, whole, fraction = "", exponent = 0] = NUMBER.exec(value) ?? [];
  if (whole === undefined) return undefined;
  const shift = scale + Number(exponent) - fraction.length;
  const factor = 10n ** BigInt(Math.abs(shift));
  const given = BigInt(whole + fraction);
  if (shift < 0 && given % factor !== 0n) return undefined;
  const units = shift < 0 ? given / factor : given * factor;
  const digits = String(units).padStart(scale + 1, "0");
  const point = digits.length - scale;
  return (units ? sign : "") + digits.slice(0, point) + (scale ? "." : "") + digits.slice(point);
}

export function isDay(value: string): boolean {
  if (!/^(?!0000)\d{4}-(0[1-9]|1[0-2])-(0[1-9]|[12]\d|3[01])$/.test(value)) return false;
  const day = Number(value.slice(8));
  return day <= 28 || new Date(value).getUTCDate() === day;
}

/** A time with no offset is in UTC. */
function timestamp(value: string): string | undefined {
  const [, day, minutes, seconds = ":00", fraction, offset = "Z"] = TIME.exec(value) ?? [];
  if (!day || !isDay(day)) return undefined;
  let time = `${day}T${minutes}${seconds}`;
  if (offset !== "Z" && offset !== "+00") {
    const utc = new Date(time + offset + (offset.length === 3 ? ":00" : "")).toJSON() ?? "";
    if (!isDay(utc.slice(0, 10))) return undefined;
    time = utc.slice(0, 19);
  }
  return `${time}${fraction?.replace(/\.?0*$/, "") ?? ""}Z`;
}

const BOOLEANS = new Map([
  ["true", true],
  ["1", true],
  ["false", false],
  ["0", false],
]);

/** Each gives a value's one form, or `undefined` if it has no exact one. */
const FORMS: Record<Kind, (value: string, scale: number) => unknown> = {
  text: (value) => value,
  uuid: (value) => (UUID.test(value) ? value.toLowerCase() : undefined),
  integer: (value) => (WHOLE.test(value) && Number.isSafeInteger(+value) ? +value : undefined),
  bigint: (value) => decimal(value, 0),
  real: (value) => (NUMBER.test(value) && Number.isFinite(+value) ? +value : undefined),
  decimal,
  boolean: (value) => BOOLEANS.get(value),
  date: (value) => (isDay(value) ? value : undefined),
  timestamp,
  json: (value) => {
    try {
      return mayRound(value) ? parseExact(value, losesDigits) : JSON.parse(value);
    } catch {
      return undefined;
    }
  },
};

/** The one form of a value that is given as text, or `undefined` if it has no exact one. */
export function formOf({ kind, scale }: Pick<Type, "kind" | "scale">, text: string): unknown {
  return FORMS[kind](text, scale);
}

/** Most values come from a database in their one form already. */
export function isFinal({ kind, list }: Column, raw: unknown): boolean {
  if (list) return false;
  if (typeof raw !== "string") return kind === "integer" && Number.isSafeInteger(raw);
  return kind === "text" || (kind === "timestamp" && PLAIN_TIME.test(raw));
}

/** A list comes as JSON. */
function decodeList(column: Column, raw: unknown): unknown[] {
  const members = typeof raw === "string" ? FORMS.json(raw, 0) : undefined;
  if (!Array.isArray(members))
    throw unreadable(`a value in ${column.name} that is not stored as a list`, true);
  const member = memberOf(column);
  return members
    .filter((one) => one !== null)
    .map((one) => decode(member, typeof one === "boolean" ? String(one) : one));
}

/** A value as it came from a database. */
export function decode(column: Column, raw: unknown): unknown {
  if (raw === null && column.nullable) return null;
  if (raw !== null && column.list) return decodeList(column, raw);
  const plain = typeof raw === "string" || typeof raw === "number";
  const value = plain ? formOf(column, String(raw)) : undefined;
  // D1 compares a UUID as it is stored, so a filter or a cursor with the lowered one would miss it.
  if (value !== undefined && (column.kind !== "uuid" || value === raw)) return value;
  const wanted = column.kind === "uuid" ? "a lower-case UUID" : `${column.kind}, exactly`;
  const found =
    raw === null
      ? `a null in ${column.name}, whose type has no ?`
      : `a value in ${column.name} that is not stored as ${wanted}`;
  // A write has happened by the time that its rows are read.
  throw unreadable(found, true);
}

export function unreadable(found: string, uncertain = false): MaskError {
  return new MaskError(
    "response",
    { detail: `The database has ${found}.`, uncertain },
    `The database has ${found}, so this tool cannot read it. Tell the user.`,
  );
}

/** Marks the failure of a statement that found a table's key in two rows. */
export const TWICE = "key_twice";

export function keyTwice(message: string): MaskError | undefined {
  const table = new RegExp(`${TWICE} ([^:]+):`).exec(message)?.[1];
  return table ? unreadable(`two rows of ${table} with a key that must name one`) : undefined;
}

const EXPECTED: Record<Kind, string> = {
  text: "valid text with no NUL character",
  uuid: "a UUID",
  integer: "a whole number",
  bigint: "a whole number of at most 64 bits",
  real: "a number",
  decimal: "a number",
  boolean: "true or false",
  date: "a date such as 2026-01-31",
  timestamp: "a time such as 2026-01-31T09:30:00Z",
  json: "JSON",
};

function fits({ kind }: Type, form: string): boolean {
  // PostgreSQL refuses these, and SQLite would change them without a word.
  if (kind === "text") return form.isWellFormed() && !form.includes("\0");
  return kind !== "bigint" || BigInt.asIntN(64, BigInt(form)) === BigInt(form);
}

/** A value to bind, as text that the statement casts. */
export function encode(column: Column, value: unknown): string | null {
  const { name, kind, scale } = column;
  if (value === null && column.nullable) return null;
  if (kind === "json" && value !== undefined) return JSON.stringify(value);
  const plain = ["string", "number", "boolean"].includes(typeof value);
  const rounded = kind !== "real" && holdsRounded(value);
  const form = plain && !rounded ? formOf(column, String(value as string)) : undefined;
  if (form !== undefined && fits(column, String(form as string))) return String(form as string);
  const places = kind === "decimal" ? ` with at most ${scale} digits after the point` : "";
  throw new MaskError("input", {}, `The value for ${name} must be ${EXPECTED[kind]}${places}.`);
}
