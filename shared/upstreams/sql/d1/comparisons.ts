import { probed, seeks } from "./bounds.ts";
import type { Bound } from "./bounds.ts";
import { compare } from "./compare.ts";
import type { Comparison } from "./compare.ts";
import { isReordered, merged } from "./operand.ts";
import type { Operand } from "./operand.ts";
import { split, written } from "./terms.ts";

const SIGN = /^(?:[<>=]=?|<>|!=)$/;
const BINDS = /^(?:[<>=]=?|<>|!=|is|in|between|like|glob|regexp|match|escape)$/;
// What stands between two of these is true only if each of its comparisons is.
const ENDS_CONJUNCTION =
  /^(?:,|or|select|join|where|on|group|having|order|limit|union|except|intersect|when|then|else)$/;
const CLAUSE = /^(?:select|values|set|from|join|where|on|having|group|order|limit)$/;

/** The word that starts the clause of each term. */
export function clauses(terms: readonly Operand[]): string[] {
  let clause = "";
  return terms.map(({ word }, at) => {
    if (CLAUSE.test(word) && !(word === "from" && terms[at - 1]?.word === "distinct"))
      clause = word;
    return clause;
  });
}

const isAssigned = (terms: readonly Operand[], at: number): boolean =>
  clauses(terms)[at] === "set" && /^(?:set|,)$/.test(terms[at - 1]?.word ?? "");

/** It is the right side of an operator that compares. */
function follows(terms: readonly Operand[], at: number): boolean {
  const [first, second, last = ""] = [3, 2, 1].map((back) => terms[at - back]?.word);
  if (first === "between" && last === "and") return true;
  if (/^(?:is not|distinct from)$/.test(`${second} ${last}`)) return true;
  return BINDS.test(last) && !isAssigned(terms, at - 2);
}

/** Of a term that `rewriteComparisons` left, so SQLite would compare its text. */
export function isCompared(terms: readonly Operand[], at: number): boolean {
  if (/^(?:like|glob|regexp|match|using)\s*\(/.test(terms[at]!.word)) return true;
  const after = terms[at + (terms[at + 1]?.word === "not" ? 2 : 1)]?.word ?? "";
  return follows(terms, at) || (BINDS.test(after) && !isAssigned(terms, at));
}

const whole = ({ test, bounds = [] }: Comparison): string =>
  `(${[test, ...seeks(bounds)].join(" and ")})`;

const negated = (not: boolean, found: Comparison): Comparison =>
  not ? { test: `not ${whole(found)}` } : found;

/** The comparison that starts with the first term, written anew, and how many terms it had. */
function rewrite(terms: Operand[]): [Comparison, number] | undefined {
  const [left, ...rest] = terms as [Operand, ...Operand[]];
  const ahead = `${rest.map(({ word }) => word).join(" ")} `;
  const [operator = "", not] =
    /^(?:is(?: not)?(?: distinct from)?|(not )?(?:between|in|null)|\S+)(?= )/.exec(ahead) ?? [];
  const length = operator.split(" ").length + 2;
  const [right, , upper] = terms.slice(length - 1);
  const nullTest = /^(?:is (?:not )?null|not null|isnull|notnull)(?= )/.exec(ahead)?.[0];
  if (nullTest && left.param)
    return [{ test: `${left.text} ${nullTest}` }, nullTest.split(" ").length + 1];
  if (!right || left.word === "not") return undefined;
  const side = (sign: string, to: Operand): Comparison =>
    compare(left, sign, to) ?? { test: `${left.text} ${sign} ${to.text}` };

  if (SIGN.test(operator)) {
    const found = compare(left, operator, right);
    return found && [found, length];
  }
  if (left.altered || right.altered) return undefined;
  if (operator.endsWith("between") && upper && !upper.altered) {
    if (!compare(left, ">=", right) && !compare(left, "<=", upper)) return undefined;
    const sides = [side(">=", right), side("<=", upper)];
    const test = sides.map((one) => one.test).join(" and ");
    return [negated(!!not, { test, bounds: sides.flatMap((one) => one.bounds ?? []) }), length + 2];
  }
  if (!isReordered(left) && !isReordered(right)) return undefined;
  if (/^(?:not )?in$/.test(operator) && right.items) {
    const test = right.items.map((item) => whole(side("=", item))).join(" or ");
    return [negated(!!not, { test: `(${test || 0})` }), length];
  }
  if (!/^is\b/.test(operator) || (left.items?.length ?? 1) > 1) return undefined;
  const nulls = (is: string): string => `${left.text} ${is} null and ${right.text} ${is} null`;
  const equal = side("=", right);
  const test = `${equal.test} and ${nulls("is not")}`;
  const same = `(${whole({ ...equal, test })} or ${nulls("is")})`;
  return [negated(/^is (?:not|distinct from)$/.test(operator), { test: same }), length];
}

/** The tables that a WHERE filters, if a subquery can read them again as cheaply. */
function tablesOf(terms: readonly Operand[]): string | undefined {
  const words = terms.map(({ word }) => word);
  const clause = clauses(terms);
  const from = words.findIndex((_, at) => clause[at] === "from");
  const filter = words.filter((_, at) => clause[at] === "where");
  const usesAlias = words.some(
    (word, at) => clause[at] === "select" && words[at - 1] === "as" && filter.includes(word),
  );
  if (
    usesAlias ||
    words.some((word) => /^(?:with|union|except|intersect|window|conflict)\b/.test(word))
  )
    return undefined;
  if (words[0] === "update")
    return from < 0
      ? written(terms.slice(words[1] === "or" ? 3 : 1, words.indexOf("set")))
      : undefined;
  const tables = from < 0 ? "" : written(terms.slice(from + 1, words.indexOf("where")));
  return /\bselect\b/i.test(tables) ? undefined : tables;
}

/** Makes each comparison with a parameter one of values, and one term. */
export function rewriteComparisons(given: readonly Operand[]): Operand[] {
  const terms = [...given];
  const bounded = new Map<Operand, Bound[]>();
  for (let at = 0; at < terms.length; at++) {
    // In `a IS NOT NULL = :b` and `:b = a > 0`, the neighbour belongs to another comparison.
    if (isAssigned(terms, at) || follows(terms, at)) continue;
    const [found, length = 0] = rewrite(terms.slice(at, at + 7)) ?? [];
    if (!found || SIGN.test(terms[at + length]?.word ?? "")) continue;
    const alone = terms[at - 1]?.word === "not";
    const text = ` ${whole(alone ? found : { test: found.test })}`;
    terms.splice(at, length, merged(terms.slice(at, at + length), [], text));
    if (!alone && found.bounds?.length) bounded.set(terms[at]!, found.bounds);
  }
  const clause = clauses(terms);
  const tables = tablesOf(terms);
  for (const conjunction of split(terms, ENDS_CONJUNCTION)) {
    const last = conjunction.findLast((term) => bounded.has(term));
    if (!last) continue;
    const bounds = conjunction.flatMap((term) => bounded.get(term) ?? []);
    const others = conjunction.map((term) => (bounded.has(term) ? " 1" : term.text)).join("");
    const tests =
      tables && clause[terms.indexOf(last)] === "where"
        ? probed(bounds, `from ${tables} where ${others}`)
        : seeks(bounds);
    last.text = ` (${[last.text, ...tests].join(" and ")})`;
  }
  return terms;
}
