import { binding } from "../../../mask/setting.ts";
import type { Driver, Query, Rows, Span, Value, Write } from "../driver.ts";
import { MAX_BYTES, rowSize } from "../size.ts";
import type { Column, Kind, Type } from "../types.ts";
import { TWICE } from "../values.ts";
import { adapt } from "./adapt.ts";
import { failure, raise, unfitFailure } from "./failure.ts";
import { coarse, comparable, equals, joins, UNFIT, unfitList } from "./forms.ts";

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

const STARTS: Record<Span, string> = {
  day: "'start of day'",
  week: "'-6 days', 'weekday 1'",
  month: "'start of month'",
  year: "'start of year'",
};

// Each of so many rows may return 1 KiB.
const USUAL_ROWS = 4096;

// SQLite would take an unknown name in double quotes for text.
const quoted = (column: string): string => `\`${column}\``;

function value({ kind }: Type, encoded: string): Value {
  if (kind === "boolean") return Number(encoded === "true");
  if (kind === "real") return Number(encoded);
  if (kind !== "timestamp") return encoded;
  // With milliseconds, it bounds stored times rightly whether or not they have a fraction.
  return `${encoded.slice(0, 19)}.${encoded.slice(20, -1).padEnd(3, "0")}Z`;
}

function exact({ kind, nullable, list }: Type, value: string): string {
  if (list || AS_TEXT.has(kind)) return `cast(${value} as text)`;
  return nullable ? `iif(${value} in (9e999, -9e999), 'Inf', ${value})` : value;
}

/** RETURNING cannot add up its rows, so each gets an equal share of the limit. */
function returned(columns: readonly Column[], rows: number): string {
  const values = columns.map((column) => exact(column, quoted(column.name)));
  const share = Math.floor(MAX_BYTES / rows);
  const first = `iif(${rowSize(columns, values)} > ${share}, ${raise("too_large")}, ${values[0] ?? 1})`;
  return [first, ...values.slice(1)].map((value, at) => `${value} as c${at}`).join(", ");
}

function prepare(database: unknown, { text, values }: Query): Statement {
  return (database as D1).prepare(text).bind(...values);
}

/** A write that returns more than `rows` rows is undone, and run again with a smaller share for each. */
async function write(database: unknown, query: Write, rows: number): Promise<Rows> {
  const { maxRows, returning, values } = query;
  // A batch is one transaction. It counts no write to a view, so a count of 0 rolls back too.
  const count = `select case when changes() = 0 then ${raise("no_rows")}
    when changes() > ${maxRows} then ${raise("too_many_rows")}
    when changes() > ${returning.length > 0 ? rows : maxRows} then ${raise("touched_' || changes() || '")} end`;
  const batch = [
    { text: `${query.text} returning ${returned(returning, rows)}`, values },
    { text: count, values: [] },
  ].map((step) => prepare(database, step));
  try {
    const [written] = await (database as D1).batch(batch);
    return written!.results.map(Object.values);
  } catch (error) {
    const touched = Number(/'toolmask_touched_(\d+)'/.exec((error as Error).message)?.[1]);
    return touched > rows ? write(database, query, touched) : failure(error as Error, query);
  }
}

/** The D1 database with this binding name. */
export function d1(name: string): Driver {
  return {
    binding: binding(name),
    placeholders: /[?@$]/,
    placeholder: (position) => `?${position}`,
    name: quoted,
    position: "instr",
    value,
    list(member, encoded) {
      // Digits stay as they are, since a number would round a bigint.
      const bare = WHOLE.has(member.kind);
      return `[${encoded.map((one) => (bare ? one : JSON.stringify(value(member, one)))).join()}]`;
    },
    cast: ({ kind, list }, place) =>
      !list && WHOLE.has(kind) ? `cast(${place} as integer)` : place,
    exact,
    // In a TEXT column, 10 sorts before 9.
    checked: ({ kind, list }, value) =>
      !list && (WHOLE.has(kind) || kind === "real")
        ? `iif(typeof(${value}) = 'text', '', ${value})`
        : value,
    plain: { text: "string", integer: "number", boolean: "number", real: "number" },
    comparable,
    restore: ({ kind, scale }, value) =>
      kind === "decimal" ? `(${value} || 'e-${scale}')` : value,
    coarse,
    equals,
    joins,
    unfit({ kind, list }, value) {
      if (list) return { tests: [unfitList(kind, value)], failure: unfitFailure("list", value) };
      const tests = UNFIT[kind]?.(value);
      return tests ? { tests, failure: unfitFailure(kind, value) } : undefined;
    },
    adapt,
    tooLarge: () => raise("too_large"),
    twice: (table) => raise(`${TWICE} ${table}:`),
    members: (list, name) =>
      `select value as ${name} from json_each(${list}) where value is not null`,
    spread: (member, from) =>
      `json_each((select json_group_array(distinct ${member}) from ${from}))`,
    seconds: (time) => `unixepoch(${time})`,
    firstDay: (span, _type, time, offset) =>
      `date(unixepoch(${time}) + ${offset}, 'unixepoch', ${STARTS[span]})`,
    read: (database, query) =>
      prepare(database, query)
        .raw()
        .catch((error: Error) => failure(error, query)),
    write: (database, query) => write(database, query, Math.min(query.maxRows, USUAL_ROWS)),
  };
}
