import { invalid } from "../../../util/errors.ts";
import type { Param } from "../driver.ts";
import { choose } from "./compare.ts";
import { clauses, isCompared, rewriteComparisons } from "./comparisons.ts";
import { isReordered, merged } from "./operand.ts";
import type { Operand, Result } from "./operand.ts";
import { COLUMN, parseTerms, split, written } from "./terms.ts";
import type { Term } from "./terms.ts";

const PARAMETER = /^(?:\?(\d+)|cast\(\?(\d+) as integer\))$/;
const PASSES = /^(?:cast|coalesce|ifnull|iif|if|nullif|min|max)\s*\(/;
const WHOLE_TIME = /^(?:datetime\s*\(|strftime\s*\(\s*'(?:%y-%m-%d|%f)[t ](?:%[tr]|(?:%h|\d\d):))/;
// These give a day, a part of a time or a number, so the author has chosen what to compare.
const CONVERTS =
  /^(?:(?:date|time|datetime|strftime|unixepoch|julianday|timediff|count|exists|typeof|length)\s*\(|substr(?:ing)?\s*\(.*,\s*1\s*,\s*(?:4|7|10)\s*\)$)/s;

interface Scope {
  owner: string;
  params: readonly Param[];
  /** The columns that hold a time or a decimal from a parameter. */
  names: Map<string, Pick<Operand, "param" | "altered">>;
}

const unquoted = (word: string): string => word.replace(/["`[\]]/g, "");
const lastName = (word: string): string => unquoted(word).replace(/.*\./, "");

function refuse({ owner, params }: Scope, { param, source }: Operand): never {
  const name = `:${param!.name}`;
  const place = source.trim().replace(/\?(\d+)/g, (all, at) => `:${params[at - 1]?.name ?? all}`);
  const hint =
    param!.kind === "timestamp"
      ? ` To shift it, use datetime(${name}, '-1 day'). For its day, use date(${name}).`
      : "";
  return invalid(
    owner,
    `D1 would compare ${name} as text where the statement has ${place}, and give the wrong rows. ` +
      `Write a plain comparison, such as \`column >= ${name}\`, inside EXISTS if it needs a subquery.${hint}`,
  );
}

/** What a SELECT or VALUES gives of the parameters. The first SELECT of a UNION names the columns. */
function results(terms: Operand[]): Result[] {
  const clause = clauses(terms);
  const listed = terms.filter((_, at) => clause[at] === "select" || clause[at] === "values");
  const selects = split(listed, /^(?:select|values)$/).slice(1);
  const lists = selects.map((select) =>
    split(select.filter(({ word }) => !/^(?:distinct|all|union|except|intersect)$/.test(word))),
  );
  const keywords = listed.filter(({ word }) => /^(?:select|values)$/.test(word));
  return lists.flatMap((list, at) => {
    const rows =
      keywords[at]!.word === "values"
        ? list.map(([row]) => row?.items ?? [])
        : [list.map((item) => merged(item.slice(0, 1)))];
    return rows.flatMap((row) =>
      row.flatMap((value, position) => {
        const last = lists[0]![position]?.at(-1)?.word ?? "";
        const name = COLUMN.test(last) ? lastName(last) : undefined;
        return isReordered(value) ? { position, name, value } : [];
      }),
    );
  });
}

function learn({ names }: Scope, name: string, { param, altered }: Operand): void {
  if (!names.has(name)) names.set(name, { param, altered });
}

/** The terms of one depth of brackets. It refuses each parameter that would be compared as text. */
function level(scope: Scope, given: readonly Term[]): Operand[] {
  const terms = rewriteComparisons(given.map((term) => operand(scope, term)));
  const clause = clauses(terms);
  for (const { name, value } of results(terms)) if (name) learn(scope, name, value);
  for (const [at, term] of terms.entries()) {
    if (!isReordered(term)) continue;
    if (isCompared(terms, at)) refuse(scope, term);
    const before = terms[at - 1]?.word ?? "";
    const inWith = term.results && /^(?:as|materialized)$/.test(before);
    const inFrom =
      /^(?:from|join)$/.test(before) || (before === "," && /^(?:from|join|on)$/.test(clause[at]!));
    if (!inWith && (!inFrom || COLUMN.test(term.word))) continue;
    // It is a table, so its columns need names by which to follow the parameter.
    const heading = inWith
      ? terms[terms.findLastIndex(({ word }, i) => i < at && word === "as") - 1]
      : undefined;
    const columns = /\((.*)\)/s.exec(heading?.word ?? "")?.[1]?.split(",");
    for (const { position, name, value } of term.results ?? refuse(scope, term))
      learn(scope, unquoted(columns?.[position]?.trim() ?? name ?? refuse(scope, term)), value);
  }
  return terms;
}

function enclosed(
  scope: Scope,
  term: Term,
  { open, terms: given, close }: NonNullable<Term["inner"]>,
): Operand {
  const terms = level(scope, given);
  const holding = (sources: Operand[]): Operand =>
    merged([{ ...term, source: term.text }], sources, open + written(terms) + close);
  if (open.trim() !== "(") {
    const isResult = (at: number): boolean => /^(?:then|else)$/.test(terms[at - 1]?.word ?? "");
    if (terms.some((one, at) => isReordered(one) && !isResult(at))) refuse(scope, holding(terms));
    return holding(terms.filter((_, at) => isResult(at)));
  }
  if (/^(?:select|with|values)$/.test(terms[0]?.word ?? "")) {
    const found = results(terms);
    return { ...holding(found.map(({ value }) => value)), results: found };
  }
  const items = split(terms).flatMap((item) => (item.length > 1 ? merged(item) : item));
  return { ...holding(items), items };
}

/** A term with its inner comparisons rewritten, and the parameter that it can stand for. */
function operand(scope: Scope, term: Term): Operand {
  const { text, word, parts, inner } = term;
  const [, position, cast] = PARAMETER.exec(word) ?? [];
  const plain = { text, word, source: text };
  if (position ?? cast) return { ...plain, param: scope.params[Number(position ?? cast) - 1] };
  if (inner) return enclosed(scope, term, inner);
  if (!parts || COLUMN.test(word))
    return { ...plain, ...(scope.names.get(unquoted(word)) ?? scope.names.get(lastName(word))) };
  return combined(scope, parts);
}

/** A call, or operands with operators between them. */
function combined(scope: Scope, parts: readonly Term[]): Operand {
  const pieces: Operand[] = [];
  for (const [at, part] of parts.entries()) {
    const isTable = parts[at + 1]?.word === ".";
    const piece = isTable ? { ...part, source: part.text } : operand(scope, part);
    const last = pieces.at(-1);
    if (part.inner && last && /^\w+$/.test(last.word))
      pieces[pieces.length - 1] = call(last, piece);
    else pieces.push(piece);
  }
  if (pieces.length === 1) return pieces[0]!;
  const isText = pieces.some(({ word }) => word === "||");
  return derived(pieces, pieces, isText);
}

/** Arithmetic on a decimal gives a number. Anything else that is made from a parameter is altered. */
function derived(operands: Operand[], sources: Operand[], isText: boolean): Operand {
  const made = merged(operands, sources.filter(isReordered));
  return {
    ...made,
    altered: made.altered || made.param?.kind === "timestamp" || (isText && !!made.param),
  };
}

function call(name: Operand, brackets: Operand): Operand {
  const made = merged([name, brackets], [brackets]);
  if (PASSES.test(made.word)) {
    if (name.word === "cast" && !isReordered(made)) return merged([name, brackets], []);
    const chosen = !made.altered && choose(name.word, brackets.items ?? []);
    return chosen ? { ...made, text: ` ${chosen}` } : made;
  }
  if (WHOLE_TIME.test(made.word) && made.param?.kind === "timestamp")
    return { ...made, altered: false };
  if (CONVERTS.test(made.word)) return merged([name, brackets], []);
  return derived([name, brackets], [brackets], /^(?:printf|format|concat|json)/.test(name.word));
}

/**
 * SQLite compares times as text, so a time from CURRENT_TIMESTAMP, which has a space for the T, would
 * come before the midnight of its own day. This follows each parameter to where it is compared, and
 * makes that a comparison of values or refuses the statement.
 */
export function adapt(owner: string, statement: string, params: readonly Param[]): string {
  const scope: Scope = { owner, params, names: new Map() };
  for (const param of params)
    if (isReordered({ param })) scope.names.set(`excluded.${param.column}`, { param });
  const terms = parseTerms(statement);
  // A name can be used before the subquery that gives it.
  for (;;) {
    const known = scope.names.size;
    const text = written(level(scope, terms));
    if (scope.names.size === known) return text;
  }
}
