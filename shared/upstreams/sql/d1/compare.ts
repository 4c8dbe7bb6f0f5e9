import type { Kind, Type } from "../types.ts";
import { bounds } from "./bounds.ts";
import type { Bound } from "./bounds.ts";
import { unfitFailure } from "./failure.ts";
import { comparable, equals, UNFIT, units } from "./forms.ts";
import { isReordered } from "./operand.ts";
import type { Operand } from "./operand.ts";
import { COLUMN } from "./terms.ts";

export interface Comparison {
  test: string;
  bounds?: Bound[];
}

const TIME: Type = { kind: "timestamp", scale: 0, nullable: true };
const NUMBERS: ReadonlySet<Kind> = new Set(["integer", "bigint", "real"]);
// As in coalesce(:from, '') and coalesce(:to, '9999'), which stand for the first and the last time.
const OPEN_END =
  /(?<=^|^(?:coalesce|ifnull)\s*\(.*,\s*)(?:0|'0?'|'0000[^']*'|('9999'))(?=\s*\)?$)/is;

function time({ text }: Operand): string {
  return text
    .trim()
    .replace(OPEN_END, (_, last?: string) => (last ? "'9999-12-31 23:59:59.999'" : "'0001-01-01'"));
}

function instant(operand: Operand): string {
  const value = time(operand);
  if (/^\?\d+$/.test(value)) return comparable(TIME, value);
  const failure = unfitFailure("timestamp", operand.source);
  return `iif(${UNFIT.timestamp!(value).join(" or ")}, ${failure}, ${comparable(TIME, value)})`;
}

/**
 * Two members of a row: the number to 15 digits, so that 0.7 + 0.1 is 0.8, and all its digits where
 * it has more.
 */
function amount({ text, source }: Operand, scale: number): string {
  const value = `(${text})`;
  const number = `cast(${value} as numeric)`;
  const rounded = `printf('%.14e', ${number}) + 0 * ${number}`;
  return `iif(${value} <> ${number}, ${unfitFailure("decimal", source)}, ${rounded}),
    iif(abs(${number}) * 1e${scale} >= 1e15, ${units(value, scale)}, 0)`;
}

function ordered(operand: Operand, type?: Type): string {
  if (type?.kind === "decimal") return amount(operand, type.scale);
  return type?.kind === "timestamp" ? instant(operand) : operand.text;
}

/** A comparison of values, not of their text. There is none where it needs none, or cannot have one. */
export function compare(left: Operand, sign: string, right: Operand): Comparison | undefined {
  const [lefts, rights] = [left, right].map((side) => side.items ?? [side]) as [
    Operand[],
    Operand[],
  ];
  if (lefts.length !== rights.length || left.altered || right.altered) return undefined;
  const types = lefts.map((item, at) => (isReordered(item) ? item : rights[at]!).param);
  const flipped = !rights[0]!.param;
  const [stored, given] = flipped ? [rights[0]!, lefts[0]!] : [lefts[0]!, rights[0]!];
  const value = stored.text.trim();
  if (isReordered(left) || isReordered(right)) {
    const row = (items: Operand[]): string =>
      `(${items.map((item, at) => ordered(item, types[at])).join(", ")})`;
    const facing =
      flipped && sign !== "<>" ? sign.replace(/[<>]/, (is) => (is === "<" ? ">" : "<")) : sign;
    const seeks = types[0]?.kind === "timestamp" && COLUMN.test(value);
    return {
      test: `${row(lefts)} ${sign} ${row(rights)}`,
      bounds: seeks ? bounds(value, facing, time(given)) : [],
    };
  }
  const type = given.param;
  if (!type || lefts.length > 1) return undefined;
  if (!/^[<>]=?$/.test(sign)) {
    const equal = equals(type, value, given.text);
    return equal ? { test: sign.startsWith("=") ? equal : `not ${equal}` } : undefined;
  }
  if (!NUMBERS.has(type.kind)) return undefined;
  // Text sorts after every number. The cast makes SQLite read a TEXT column's digits as a number.
  const number = `cast(${given.text} as numeric)`;
  const unfit = `typeof(${value}) in ('text', 'blob') and ${value} <> cast(${value} as numeric)`;
  const test = flipped ? `${number} ${sign} ${value}` : `${value} ${sign} ${number}`;
  return { test: `iif(${unfit}, ${unfitFailure(type.kind, stored.source)}, 1) and ${test}` };
}

/** `max()`, `min()` and `nullif()` compare their arguments. This gives the call anew. */
export function choose(name: string, items: readonly Operand[]): string | undefined {
  const { param } = items.find(isReordered) ?? {};
  if (!param || items.length < 2) return undefined;
  const rows = items.map((item) => `(${ordered(item, param)})`);
  if (name === "nullif") return `iif(${rows.join(" = ")}, null, ${items[0]!.text})`;
  const sign = { max: ">=", min: "<=" }[name];
  const cases = items.map(({ text }, at) => {
    const wins = rows.toSpliced(at, 1).map((other) => `${rows[at]} ${sign} ${other}`);
    return `when ${wins.join(" and ")} then ${text}`;
  });
  return sign && `case ${cases.join(" ")} end`;
}
