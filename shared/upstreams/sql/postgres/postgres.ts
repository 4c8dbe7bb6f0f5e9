import connect from "postgres";
import { binding } from "../../../mask/setting.ts";
import { MaskError } from "../../../util/errors.ts";
import type { Driver, Limits, Query, Rows } from "../driver.ts";
import { refusal } from "../refusal.ts";
import { capped } from "../size.ts";
import { memberOf } from "../types.ts";
import type { Kind, Type } from "../types.ts";
import { TWICE } from "../values.ts";
import { checkTypes } from "./column-types.ts";
import { failure, TOO_LARGE } from "./failure.ts";

const CASTS: Partial<Record<Kind, string>> = {
  uuid: "uuid",
  integer: "bigint",
  bigint: "bigint",
  real: "float8",
  decimal: "numeric",
  boolean: "boolean",
  date: "date",
  timestamp: "timestamptz",
  json: "jsonb",
};

// For this transaction alone, since Hyperdrive hands the connection on. The time zone stays, so
// that now() and current_date store what they store for the database's other clients.
const SETTINGS = `select set_config('statement_timeout', $1, true),
  set_config('DateStyle', 'ISO', true), set_config('extra_float_digits', '1', true)`;

const quoted = (column: string): string => `"${column}"`;

const members = (list: string, name: string): string =>
  `select u.member as ${name} from unnest(${list}) as u(member) where u.member is not null`;

function exact(type: Type, value: string): string {
  const { kind, list } = type;
  if (list) {
    const texts = `select ${exact(memberOf(type), "e.member")} from (${members(value, "member")}) as e`;
    return `case when ${value} is not null then to_json(array(${texts}))::text end`;
  }
  const text = `(${value})::text`;
  if (kind !== "timestamp") return text;
  // By way of text, so that a column of another type fails later, by name. coalesce unwraps a domain.
  return `case when pg_typeof(coalesce(${value}, null)) in ('timestamp'::regtype, 'timestamptz'::regtype)
    then (${text}::timestamptz at time zone 'UTC')::text else ${text} end`;
}

// With a value in it, the planner cannot work it out, and so fail, ahead of time.
const tooLarge = (value: string): string => `concat('${TOO_LARGE}', left(${value}, 0))::int::text`;

function urlOf(hyperdrive: unknown): string {
  const { connectionString, user = "", password = "" } = hyperdrive as Record<string, string>;
  // Without one, the driver would try a server of its own choosing.
  if (!connectionString) throw new MaskError("config", { detail: "The binding is no Hyperdrive." });
  // The local Hyperdrive escapes neither, so a / in a password would make the user the host.
  const escaped = `//${encodeURIComponent(user)}:${encodeURIComponent(password)}@`;
  return connectionString.replace(`//${user}:${password}@`, escaped);
}

/** Runs one statement in a transaction, which commits only if `accept` is given and returns. */
async function transact(
  hyperdrive: unknown,
  query: Query,
  { signal, timeoutMs }: Limits,
  accept?: (rows: Rows) => void,
): Promise<Rows> {
  // A Worker's socket cannot outlive its request. Hyperdrive holds the pool.
  const client = connect(urlOf(hyperdrive), { max: 1, fetch_types: false, onnotice: () => {} });
  const close = (): void => void client.end({ timeout: 0 }).catch(() => {});
  signal?.addEventListener("abort", close);
  let committing = false;
  try {
    return await client.begin(accept ? "read write" : "read only", async (transaction) => {
      const [, , rows] = await Promise.all([
        transaction.unsafe(SETTINGS, [String(Math.ceil(timeoutMs))]),
        query.compared && checkTypes(transaction, query.compared),
        // The extended protocol takes one statement, so none can end the transaction.
        transaction.unsafe(query.text, query.values, { simple: false }).values(),
      ]);
      signal?.throwIfAborted();
      if (accept) accept(rows);
      else await transaction.rollback();
      committing = Boolean(accept);
      return [...rows];
    });
  } catch (error) {
    throw failure(error, query, committing);
  } finally {
    await client.end({ timeout: 1 }).catch(() => {});
  }
}

/** PostgreSQL, through the Hyperdrive binding with this name. */
export function postgres(name: string): Driver {
  return {
    binding: binding(name),
    placeholders: /\$/,
    placeholder: (position) => `$${position}`,
    name: quoted,
    position: "strpos",
    value: (_type, encoded) => encoded,
    list: (_member, encoded) =>
      `{${encoded.map((one) => `"${one.replace(/["\\]/g, "\\$&")}"`).join()}}`,
    // By way of text, so that the driver converts nothing. Bare text also suits an enum.
    cast: ({ kind, list }, place) =>
      CASTS[kind] ? `(${place}::text::${CASTS[kind]}${list ? "[]" : ""})` : place,
    exact,
    checked: (_type, value) => value,
    plain: {},
    comparable({ kind }, value) {
      if (kind === "text") return `(${value}::text collate "C")`;
      // A float4 is not equal to the double with the same digits.
      return kind === "real" ? `${value}::text::float8` : value;
    },
    // Unlike SQLite, PostgreSQL lets the errors of a sum of doubles pile up.
    addend: ({ kind }, value) => (kind === "real" ? `${value}::text::numeric` : value),
    restore: (_type, value) => value,
    tooLarge,
    twice: (table, count) => `concat('${TWICE} ${table}:', ${count})::int`,
    lateral: true,
    members,
    spread: (value, from) => `lateral (select distinct ${value} as value from ${from})`,
    seconds: (time) => `date_part('epoch', ${time}::timestamptz)`,
    firstDay(span, { kind }, value, offset) {
      const utc =
        kind === "date" ? `${value}::timestamp` : `(${value}::timestamptz at time zone 'UTC')`;
      return `date_trunc('${span}', ${utc} + ${offset} * interval '1 second')::date`;
    },
    stops: true,
    read: transact,
    write(hyperdrive, query, limits) {
      const { maxRows, returning } = query;
      const list = returning.map((column, at) => `${exact(column, quoted(column.name))} as c${at}`);
      const limited = `select * from touched limit ${maxRows + 1}`;
      const text = `with touched as (${query.text} returning ${list.join(", ") || "1"})
        ${list.length > 0 ? capped({ tooLarge }, limited, returning) : limited}`;
      return transact(hyperdrive, { ...query, text }, limits, (rows) => {
        if (rows.length === 0) throw refusal("no_rows");
        if (rows.length > maxRows) throw refusal("too_many_rows");
      });
    },
  };
}
