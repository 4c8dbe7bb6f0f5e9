import type { Type } from "../types.ts";
import { unfitFailure } from "./failure.ts";
import { comparable, equals, UNFIT, units } from "./forms.ts";
import { editTerms, term } from "./terms.ts";
import type { Term } from "./terms.ts";

const TIME: Type = { kind: "timestamp", scale: 0, nullable: true };
const SIGN = /^(?:[<>=]=?|<>|!=)$/;
const BINDS = /^(?:[<>=]=?|<>|!=|is|in|like|glob|escape)$/;
const PARAMETER =
  /^(?:(?:cast|coalesce|ifnull|datetime)?\s*\(\s*)*\?(\d+)(?:\s*[,)]| as integer\)$|$)/i;
const COLUMN = /^(?:[\p{L}_][\p{L}\p{N}_$]*|"[^"]*"|`[^`]*`|\.)+$/u;

/** The type of the parameter that an operand stands for. */
type TypeOf = (operand: string) => Type | undefined;

function instant(operand: string): string {
  const value = operand.trim();
  if (/^\?\d+$/.test(value)) return comparable(TIME, value);
  const failure = unfitFailure("timestamp", value);
  return `iif(${UNFIT.timestamp!(value).join(" or ")}, ${failure}, ${comparable(TIME, value)})`;
}

/** Two members of a row: the number, and its digits where it has more than a double holds. */
function amount(value: string, scale: number): string {
  const number = `cast(${value} as numeric)`;
  return `iif(${value} <> ${number}, ${unfitFailure("decimal", value)}, ${number} * 1.0),
    iif(abs(${number}) * 1e${scale} >= 1e15, ${units(value, scale)}, 0)`;
}

/** The types whose text does not sort as their values do. */
const isReordered = (type?: Type): boolean =>
  type?.kind === "timestamp" || type?.kind === "decimal";

function ordered(operand: string, type?: Type): string {
  if (type?.kind === "decimal")
    return amount(COLUMN.test(operand) ? operand : `(${operand})`, type.scale);
  return type?.kind === "timestamp" ? instant(operand) : operand;
}

/** Bounds on the stored text that a plain index serves. They allow for any offset. */
function bounds(stored: string, sign: string, given: string): string[] {
  if (!COLUMN.test(stored) || /<>|!=/.test(sign)) return [];
  // Numbers sort below every date. They are let through, so that they fail the statement.
  const from = `(${stored} >= date(${given}, '-1 day') or ${stored} between -9e999 and '1900-')`;
  const to = `${stored} < coalesce(date(${given}, '+2 days'), 'a')`;
  return sign.startsWith(">") ? [from] : sign.startsWith("<") ? [to] : [from, to];
}

function compare(left: Term, sign: string, right: Term, typeOf: TypeOf): string | undefined {
  const [lefts, rights] = [left, right].map(({ text, items = [] }) =>
    (items.length > 1 ? items : [text]).map((item) => item.trim()),
  ) as [string[], string[]];
  if (lefts.length !== rights.length) return undefined;
  const types = lefts.map((item, at) => typeOf(rights[at]!) ?? typeOf(item));
  const flipped = !typeOf(rights[0]!);
  const [stored, given] = flipped ? [rights[0]!, lefts[0]!] : [lefts[0]!, rights[0]!];
  if (types.some(isReordered)) {
    const row = (items: string[]): string =>
      `(${items.map((item, at) => ordered(item, types[at])).join(", ")})`;
    const facing =
      flipped && sign !== "<>" ? sign.replace(/[<>]/, (is) => (is === "<" ? ">" : "<")) : sign;
    const seeks = types[0]?.kind === "timestamp" && /^\?\d+$/.test(given);
    const exact = `${row(lefts)} ${sign} ${row(rights)}`;
    return `(${[exact, ...(seeks ? bounds(stored, facing, given) : [])].join(" and ")})`;
  }
  const equal = types.length === 1 && types[0] && equals(types[0], stored, given);
  if (!equal || /^[<>]=?$/.test(sign)) return undefined;
  return sign.startsWith("=") ? `(${equal})` : `(not ${equal})`;
}

/** The comparison that starts with the first term, written anew, and how many terms it had. */
function rewrite([left, ...rest]: Term[], typeOf: TypeOf): [string, number] | undefined {
  const not = rest[0]?.word === "not" ? "not " : "";
  const [operator, right, , upper] = rest.slice(not ? 1 : 0);
  if (!left || !operator || !right || left.word === "not") return undefined;
  const length = not ? 4 : 3;
  const needsIt = (operand: string): boolean => isReordered(typeOf(operand));
  if (
    operator.word === "between" &&
    upper &&
    [left, right, upper].some(({ text }) => needsIt(text))
  ) {
    const side = (sign: string, to: Term): string =>
      compare(left, sign, to, typeOf) ?? `${left.text} ${sign} ${to.text}`;
    return [`(${not}(${side(">=", right)} and ${side("<=", upper)}))`, length + 2];
  }
  if (operator.word === "in" && right.items?.some(needsIt)) {
    const tests = right.items.map(
      (item) => compare(left, "=", term(item), typeOf) ?? `${left.text} = ${item}`,
    );
    return [`(${not}(${tests.join(" or ")}))`, length];
  }
  const test = SIGN.test(operator.word) && compare(left, operator.word, right, typeOf);
  return test ? [test, length] : undefined;
}

/**
 * SQLite compares times as text, so a time from CURRENT_TIMESTAMP, which has a space for the T, would
 * come before the midnight of its own day. This makes each comparison with a parameter one of values.
 */
export function adapt(statement: string, params: readonly Type[]): string {
  const typeOf: TypeOf = (operand) => params[Number(PARAMETER.exec(operand.trim())?.[1]) - 1];
  const writes = /^(?:insert|update)\b/i.test(statement);
  return editTerms(statement, (terms, top) => {
    for (let at = 0; at < terms.length; at++) {
      const before = terms[at - 1]?.word ?? "";
      if (before === "set" || (before === "," && top && writes)) continue;
      // In `a IS NOT NULL = :b` and `:b = a > 0`, the neighbour belongs to another comparison.
      if (BINDS.test(before) || (before === "not" && terms[at - 2]?.word === "is")) continue;
      const found = rewrite(terms.slice(at, at + 6), typeOf);
      if (found && !SIGN.test(terms[at + found[1]]?.word ?? ""))
        terms.splice(at, found[1], term(` ${found[0]}`));
    }
    return terms;
  });
}
