import type { Kind, Type } from "../types.ts";
import { unfitFailure } from "./failure.ts";

// A JavaScript number that D1 puts in a TEXT column ends in .0.
const BOOLEANS = [
  ["true", "false"],
  ["True", "False"],
  ["TRUE", "FALSE"],
  ["t", "f"],
  ["1", "0"],
  ["1.0", "0.0"],
];
const YEAR_1 = -62_135_596_800;

/** A decimal as a whole number of its smallest unit. Text never passes through a double. */
export function units(value: string, scale: number): string {
  const point = `instr(${value} || '.', '.')`;
  const fraction = `substr(substr(${value}, ${point} + 1) || '${"0".repeat(scale)}', 1, ${scale})`;
  return `cast(case typeof(${value}) when 'text' then substr(${value}, 1, ${point} - 1) || ${fraction}
    when 'integer' then ${value} * ${10n ** BigInt(scale)} else round(${value} * 1e${scale}) end as integer)`;
}

/** `units` would cut or misread a stored value that does not fit, so that fails the statement. */
function storedUnits(value: string, scale: number): string {
  const digits = `substr(${value}, 1 + (${value} glob '-*'))`;
  const fits = `abs(${value} * 1e${scale}) < 9.2e18 and case typeof(${value})
    when 'text' then ${digits} glob '[0-9]*' and ${digits} not glob '*[^0-9.]*'
      and rtrim(substr(${value}, instr(${value} || '.', '.') + ${scale + 1}), '0') = '' and ${value} not glob '*.*.*'
    when 'real' then cast(round(${value} * 1e${scale}) / 1e${scale} as text) = cast(${value} as text)
    else typeof(${value}) = 'integer' end`;
  return `case when ${value} is null or ${fits} then ${units(value, scale)}
    else ${unfitFailure("decimal", value)} end`;
}

/** A time in UTC, as text of one length. SQLite's own functions keep only milliseconds. */
function instant(value: string): string {
  const fraction = `substr(printf('%.9f', substr(${value}, 20)), 2)`;
  return `iif(substr(${value}, 20, 1) = '.', strftime('%FT%T', ${value}) || ${fraction},
    strftime('%FT%H:%M:%f000000', ${value}))`;
}

export function comparable({ kind, scale }: Type, value: string): string {
  // A bound value was checked when it was encoded.
  const bound = /^\?\d+$/.test(value);
  if (kind === "decimal") return (bound ? units : storedUnits)(value, scale);
  if (kind === "timestamp")
    return bound ? `substr(rtrim(${value}, 'Z') || '000000', 1, 29)` : instant(value);
  return kind === "text" ? `${value} collate binary` : value;
}

export function coarse({ kind }: Type, value: string): string | undefined {
  return kind === "timestamp" ? `unixepoch(${value}, 'subsec')` : undefined;
}

/** The ways in which a UUID may be stored: as it is given, with dashes or without, or as a blob. */
function uuidSpellings(given: string, dashed: string, digits: string): string {
  return `${given}, lower(${dashed}), upper(${dashed}), lower(${digits}), upper(${digits}), unhex(${digits})`;
}

export function equals({ kind }: Type, stored: string, given: string): string | undefined {
  if (kind === "uuid")
    return `${stored} in (${uuidSpellings(given, given, `replace(${given}, '-', '')`)})`;
  if (kind !== "boolean") return undefined;
  const words = BOOLEANS.map(
    ([yes, no]) => `case ${given} when 1 then '${yes}' when 0 then '${no}' end`,
  );
  return `${stored} in (${given}, ${words.join(", ")})`;
}

export function joins({ kind }: Type, sought: string, other: string): string | undefined {
  if (kind === "date")
    return `${sought} in (${other}, date(${other}), datetime(${other}), strftime('%FT%TZ', ${other}), strftime('%FT%H:%M:%fZ', ${other}))`;
  if (kind !== "uuid") return undefined;
  const digits = `iif(typeof(${other}) = 'blob', hex(${other}), replace(${other}, '-', ''))`;
  const parts = ["1, 8", "9, 4", "13, 4", "17, 4", "21"].map(
    (part) => `substr(${digits}, ${part})`,
  );
  return `${sought} in (${uuidSpellings(other, parts.join(" || '-' || "), digits)})`;
}

// Text and blobs sort after all numbers, so an index finds them at once.
const notNumber = (value: string): string[] => [`${value} >= ''`];

/** Tests for a stored value that would compare wrongly. `storedUnits` has its own. */
export const UNFIT: Partial<Record<Kind, (value: string) => string[]>> = {
  integer: notNumber,
  bigint: notNumber,
  real: notNumber,
  boolean: (value) => [`${value} < 0`, `${value} > 1`],
  date: (value) => [`${value} is not date(${value})`],
  timestamp: (value) => [
    `unixepoch(${value}, 'subsec') is null and ${value} is not null`,
    // SQLite takes a small number for a Julian day.
    `unixepoch(${value}, 'subsec') < ${YEAR_1}`,
  ],
};

/** The test for a value that is no JSON array, or has a member that would compare wrongly. */
export function unfitList(kind: Kind, list: string): string {
  const text = kind === "text" || kind === "uuid";
  const tests = UNFIT[kind]?.("m.value") ?? (text ? ["m.type not in ('text', 'null')"] : ["false"]);
  return `case when ${list} is null then false when not json_valid(${list}) then true
    else json_type(${list}) <> 'array' or exists (select 1 from json_each(${list}) as m where ${tests.join(" or ")}) end`;
}
