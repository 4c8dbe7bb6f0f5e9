import { MaskError } from "../../mask/errors.ts";
import { binding } from "../../mask/setting.ts";
import { refusal } from "./driver.ts";
import type { Driver, Query, Refusal, Rows } from "./driver.ts";
import type { Kind, Type } from "./types.ts";
import { unreadable } from "./values.ts";

interface Statement {
  bind(...values: unknown[]): Statement;
  raw(): Promise<Rows>;
}

interface D1 {
  prepare(text: string): Statement;
  batch(statements: Statement[]): Promise<{ results: Record<string, unknown>[] }[]>;
}

// D1 binds every number as a double, and returns every number as one, but an infinity as null.
const WHOLE: ReadonlySet<Kind> = new Set(["integer", "bigint", "boolean"]);
const AS_TEXT: ReadonlySet<Kind> = new Set(["bigint", "decimal", "json", "text"]);

function failure(error: Error): never {
  const detail = error.message;
  const counted = /'toolmask_(no_rows|too_many_rows)'/.exec(detail)?.[1];
  if (counted) throw refusal(counted as Refusal);
  const unfit = /'toolmask_unfit [^`]*`([^`]+)`'/.exec(detail)?.[1];
  if (unfit) throw unreadable(`a value in ${unfit} that is not stored as decimal, exactly`);
  const broken = /(UNIQUE|FOREIGN KEY|CHECK|NOT NULL) constraint failed/.exec(detail)?.[1];
  if (broken) throw refusal(broken.toLowerCase().replace(" ", "_") as Refusal, detail);
  if (/SQLITE_(ERROR|CONSTRAINT|MISMATCH|TOOBIG|AUTH)/.test(detail))
    throw new MaskError("internal", { detail });
  throw new MaskError("unreachable", { detail, uncertain: true });
}

/** A decimal as a whole number of its smallest unit. Text never passes through a double. */
function units(value: string, scale: number): string {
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
    else json_extract('{}', 'toolmask_unfit ${value}') end`;
}

function comparable({ kind, scale }: Type, value: string): string {
  // A bound value was checked when it was encoded.
  if (kind === "decimal") return (value.startsWith("?") ? units : storedUnits)(value, scale);
  // As text, 10:00:00Z would come after 10:00:00.5Z.
  if (kind === "timestamp") return `unixepoch(${value}, 'subsec')`;
  return kind === "text" ? `${value} collate binary` : value;
}

function prepare(database: unknown, { text, values }: Query): Statement {
  return (database as D1).prepare(text).bind(...values);
}

/** The D1 database with this binding name. */
export function d1(name: string): Driver {
  return {
    binding: binding(name),
    placeholders: /[?@$]/,
    placeholder: (position) => `?${position}`,
    // SQLite would take an unknown name in double quotes for text.
    name: (column) => `\`${column}\``,
    position: "instr",
    value({ kind }, encoded) {
      if (kind === "boolean") return Number(encoded === "true");
      if (kind === "real") return Number(encoded);
      if (kind !== "timestamp") return encoded;
      // With milliseconds, it bounds stored times rightly whether or not they have a fraction.
      return `${encoded.slice(0, 19)}.${encoded.slice(20, -1).padEnd(3, "0")}Z`;
    },
    cast: ({ kind }, place) => (WHOLE.has(kind) ? `cast(${place} as integer)` : place),
    exact({ kind, nullable }, value) {
      if (AS_TEXT.has(kind)) return `cast(${value} as text)`;
      return nullable ? `iif(${value} in (9e999, -9e999), 'Inf', ${value})` : value;
    },
    // In a TEXT column, 10 sorts before 9.
    checked: ({ kind }, value) =>
      WHOLE.has(kind) || kind === "real" ? `iif(typeof(${value}) = 'text', '', ${value})` : value,
    plain: { text: "string", integer: "number", boolean: "number", real: "number" },
    comparable,
    restore({ kind, scale }, value) {
      if (kind === "timestamp") return `strftime('%Y-%m-%dT%H:%M:%fZ', ${value}, 'unixepoch')`;
      return kind === "decimal" ? `(${value} || 'e-${scale}')` : value;
    },
    read: (database, query) => prepare(database, query).raw().catch(failure),
    async write(database, query, maxRows) {
      // A batch is one transaction. SQLite has no RAISE outside triggers, so a bad path stands in.
      // It counts no write to a view, so a count of 0 rolls back too.
      const text = `select json_extract('{}', case when changes() = 0 then 'toolmask_no_rows'
        when changes() > ${maxRows} then 'toolmask_too_many_rows' else '$' end)`;
      const batch = [query, { text, values: [] }].map((step) => prepare(database, step));
      const [written] = await (database as D1).batch(batch).catch(failure);
      return written!.results.map(Object.values);
    },
  };
}
