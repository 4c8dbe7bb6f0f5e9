import { MaskError } from "../../../util/errors.ts";
import type { Query } from "../driver.ts";
import { mentioned, refusal, suspected } from "../refusal.ts";
import type { Refusal } from "../refusal.ts";
import { tooLarge } from "../size.ts";
import type { Kind } from "../types.ts";
import { keyTwice, unreadable } from "../values.ts";

const STORAGE: Record<string, string> = {
  timestamp: "text such as 2026-01-31 09:30:00 or 2026-01-31T10:30:00+01:00",
  date: "text such as 2026-01-31",
  boolean: "1 or 0",
  list: "a JSON array of its type",
  decimal: "plain digits, with no more places than its type has",
};

/** SQL that fails the statement. SQLite has no RAISE outside triggers, so a bad path stands in. */
export function raise(signal: string): string {
  return `json_extract('{}', 'toolmask_${signal}')`;
}

/** SQL that fails the statement, and names the column in `expression`. */
export function unfitFailure(kind: Kind | "list", expression: string): string {
  const name = expression.replace(/'[^']*'|`([^`]*)`|\w+\.|"/g, "$1").trim();
  return raise(`unfit ${kind} ${name.replaceAll("'", "")}`);
}

export function failure({ message: detail }: Error, { params = [], values }: Query): never {
  const counted = /'toolmask_(no_rows|too_many_rows)'/.exec(detail)?.[1];
  if (counted) throw refusal(counted as Refusal);
  if (detail.includes("'toolmask_too_large'")) throw tooLarge();
  const twice = keyTwice(detail);
  if (twice) throw twice;
  const [, kind, name] = /'toolmask_unfit (\w+) ([^']+)'/.exec(detail) ?? [];
  if (kind)
    throw unreadable(
      `a value in ${name} that is not stored as ${kind} (${STORAGE[kind] ?? "a number"})`,
    );

  const [, broken, rule = ""] =
    /(UNIQUE|FOREIGN KEY|CHECK|NOT NULL) constraint failed(?:: (?!SQLITE_))?(.*?)(?:: SQLITE_|$)/s.exec(
      detail,
    ) ?? [];
  // The text of a rule also holds values and the table's name.
  const columns = rule.replace(/'[^']*'|\w+\./g, "");
  if (broken === "CHECK") throw refusal("check", detail, suspected(params, columns));
  if (broken) {
    const code = broken.toLowerCase().replace(" ", "_") as Refusal;
    throw refusal(code, detail, mentioned(params, columns));
  }
  // A STRICT table's type, or a trigger's RAISE.
  if (detail.includes("SQLITE_CONSTRAINT")) {
    const column = /cannot store .* column \w+\.(\w+)/.exec(detail)?.[1];
    throw refusal("check", detail, suspected(params, column ?? ""));
  }
  if (detail.includes("SQLITE_TOOBIG") && params.length > 0) {
    const lengths = params.map((_, at) => String(values[at]).length);
    throw refusal("too_long", detail, [params[lengths.indexOf(Math.max(...lengths))]!]);
  }
  // D1 limits a statement's length, depth, columns and steps.
  if (/statement too long|tree is too large|too many columns|SQLITE_NOMEM/.test(detail))
    throw new MaskError(
      "too_large",
      { detail },
      "This query is too complex. Use fewer columns or filters.",
    );
  if (/SQLITE_(ERROR|MISMATCH|TOOBIG|AUTH)/.test(detail))
    throw new MaskError("internal", { detail });
  throw new MaskError("unreachable", { detail, uncertain: true });
}
