import connect from "postgres";
import { MaskError } from "../../../util/errors.ts";
import type { Param, Query } from "../driver.ts";
import { mentioned, refusal, suspected } from "../refusal.ts";
import { tooLarge } from "../size.ts";
import { keyTwice, unreadable } from "../values.ts";

export const TOO_LARGE = "toolmask_too_large";

/** The least number that is too large for the type in an error's text. */
function overflow({ message, detail = "" }: connect.PostgresError): number {
  if (message.includes("smallint")) return 2 ** 15;
  return message.includes("integer") ? 2 ** 31 : 10 ** Number(/10\^(\d+)/.exec(detail)?.[1] ?? 0);
}

/** A value that the database would not take. PostgreSQL seldom says which, so this works it out. */
function refused(error: connect.PostgresError, query: Query): MaskError | undefined {
  const { params = [], values } = query;
  const detail = String(error);
  const those = (test: (value: string, param: Param) => boolean): Param[] =>
    params.filter((param, at) => values[at] !== null && test(String(values[at]), param));
  const bound = params[Number(/parameter \$(\d+)/.exec(error.where ?? "")?.[1]) - 1];
  const rule = (error.constraint_name ?? "").replace(`${error.table_name}_`, "");
  const key = /\((.*?)\)=/.exec(error.detail ?? "")?.[1] ?? "";
  switch (error.code) {
    case "23502": {
      const empty = params.filter((_, at) => values[at] === null);
      return refusal("not_null", detail, mentioned(empty, error.column_name ?? ""));
    }
    case "23503":
      return refusal("foreign_key", detail, mentioned(params, key));
    case "23505":
      return refusal("unique", detail, mentioned(params, key));
    // A CHECK, an exclusion, or a trigger's RAISE.
    case "23514":
    case "23P01":
    case "P0001":
      return refusal("check", detail, bound ? [bound] : suspected(params, rule));
    case "22001": {
      const most = Number(/\((\d+)\)/.exec(error.message)?.[1] ?? 0);
      const long = those((value, { kind }) => kind === "text" && Array.from(value).length > most);
      return refusal("too_long", detail, long, most ? `: one column takes ${most} characters` : "");
    }
    case "22003": {
      const large = those((value) => Math.abs(Number(value)) >= overflow(error));
      return large.length > 0 ? refusal("out_of_range", detail, large) : undefined;
    }
  }
  // Text that is no value of an enum, or of another type that reads text.
  const unread = bound ? [bound] : those((value) => error.message.endsWith(`"${value}"`));
  return error.code.startsWith("22") && unread.length > 0
    ? refusal("check", detail, unread)
    : undefined;
}

export function failure(error: unknown, query: Query, committing: boolean): MaskError {
  if (error instanceof MaskError) return error;
  const facts = { detail: String(error), uncertain: committing };
  if (!(error instanceof connect.PostgresError)) return new MaskError("unreachable", facts);
  const { code } = error;
  if (code === "22P02" && error.message.includes(TOO_LARGE)) return tooLarge();
  const twice = code === "22P02" && keyTwice(error.message);
  if (twice) return twice;
  if (code === "42883" && error.message.includes("unnest("))
    return unreadable("a column that is no array, though its type ends in []");
  if (code === "57014") return new MaskError("timeout", facts);
  if (/^(28|3D)/.test(code)) return new MaskError("config", facts);
  // Hyperdrive reports its own failures, a lost connection among them, as 58000.
  if (/^(08|40|53|57|58)/.test(code)) return new MaskError("unreachable", facts);
  return refused(error, query) ?? new MaskError("internal", facts);
}
