import connect from "postgres";
import { MaskError } from "../../mask/errors.ts";
import { binding } from "../../mask/setting.ts";
import { refusal } from "./driver.ts";
import type { Driver, Limits, Query, Refusal, Rows } from "./driver.ts";
import type { Kind } from "./types.ts";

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

const REFUSALS: Record<string, Refusal> = {
  23502: "not_null",
  23503: "foreign_key",
  23505: "unique",
  23514: "check",
};

// For this transaction alone, since Hyperdrive hands the connection on.
const SETTINGS = `select set_config('statement_timeout', $1, true), set_config('TimeZone', 'UTC', true),
  set_config('DateStyle', 'ISO', true), set_config('extra_float_digits', '1', true)`;

function failure(error: unknown, committing: boolean): MaskError {
  if (error instanceof MaskError) return error;
  const detail = String(error);
  const code = error instanceof connect.PostgresError ? error.code : "08";
  if (REFUSALS[code]) return refusal(REFUSALS[code], detail);
  if (code === "57014") return new MaskError("timeout", { detail, uncertain: committing });
  if (/^(28|3D)/.test(code)) return new MaskError("config", { detail });
  if (/^(08|40|53|57)/.test(code))
    return new MaskError("unreachable", { detail, uncertain: committing });
  return new MaskError("internal", { detail });
}

/** Runs one statement in a transaction, which commits only if `accept` is given and returns. */
async function transact(
  hyperdrive: unknown,
  { text, values }: Query,
  { signal, timeoutMs }: Limits,
  accept?: (rows: Rows) => void,
): Promise<Rows> {
  const { connectionString } = hyperdrive as { connectionString?: string };
  // Without one, the driver would try a server of its own choosing.
  if (!connectionString) throw new MaskError("config", { detail: "The binding is no Hyperdrive." });
  // A Worker's socket cannot outlive its request. Hyperdrive holds the pool.
  const client = connect(connectionString, { max: 1, fetch_types: false, onnotice: () => {} });
  const close = (): void => void client.end({ timeout: 0 }).catch(() => {});
  signal?.addEventListener("abort", close);
  let committing = false;
  try {
    return await client.begin(accept ? "read write" : "read only", async (transaction) => {
      const [, rows] = await Promise.all([
        transaction.unsafe(SETTINGS, [String(Math.ceil(timeoutMs))]),
        // The extended protocol takes one statement, so none can end the transaction.
        transaction.unsafe(text, values, { simple: false }).values(),
      ]);
      signal?.throwIfAborted();
      if (accept) accept(rows);
      else await transaction.rollback();
      committing = Boolean(accept);
      return [...rows];
    });
  } catch (error) {
    throw failure(error, committing);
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
    name: (column) => `"${column}"`,
    position: "strpos",
    value: (_type, encoded) => encoded,
    // By way of text, so that the driver converts nothing. Bare text also suits an enum.
    cast: ({ kind }, place) => (CASTS[kind] ? `(${place}::text::${CASTS[kind]})` : place),
    exact: (_type, value) => `(${value})::text`,
    checked: (_type, value) => value,
    plain: {},
    comparable({ kind }, value) {
      if (kind === "text") return `(${value}::text collate "C")`;
      // A float4 is not equal to the double with the same digits.
      return kind === "real" ? `${value}::text::float8` : value;
    },
    restore: (_type, value) => value,
    stops: true,
    read: transact,
    write(hyperdrive, { text, values }, maxRows, limits) {
      const capped = `with touched as (${text}) select * from touched limit ${maxRows + 1}`;
      return transact(hyperdrive, { text: capped, values }, limits, (rows) => {
        if (rows.length === 0) throw refusal("no_rows");
        if (rows.length > maxRows) throw refusal("too_many_rows");
      });
    },
  };
}
