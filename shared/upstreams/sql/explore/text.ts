import { fail } from "../../../mask/errors.ts";
import { textColumn } from "../types.ts";
import type { Field } from "./catalog.ts";
import type { Context } from "./filters.ts";
import type { Bindings } from "./query.ts";

export const BREADTHS = ["narrow", "medium", "wide"] as const;
export type Breadth = (typeof BREADTHS)[number];

const MAX_WORDS = 8;
const TEXT = textColumn("the text");

/** One letter for one, so that it can be done in SQL too. */
function fold(letter: string): string {
  const upper = letter.toUpperCase();
  const lower = (upper.length === letter.length ? upper : letter).toLowerCase();
  return lower.length === letter.length ? lower : letter;
}

/** Matches in any letter case. It uses no LIKE, so no character is a wildcard. */
export function matcher(
  bindings: Bindings,
  text: string,
  how: "equals" | "contains" | "starts_with",
): (field: Field) => string {
  const bind = (value: string): string => bindings.comparable(TEXT, value);
  const folded = text.replace(/./gsu, fold);
  // Both databases lower only A to Z here, so other letters of the text are replaced one by one.
  const swaps = [...new Set(folded.match(/\P{ASCII}/gu))].flatMap((letter) =>
    [letter.toUpperCase(), ...(letter === "σ" ? ["ς"] : [])]
      .filter(
        (other) => other !== letter && fold(other) === letter && other.length === letter.length,
      )
      .map((other) => `${bind(other)}, ${bind(letter)}`),
  );
  const needle = bind(folded);
  return ({ order }) => {
    const lowered = swaps.reduce((inner, swap) => `replace(${inner}, ${swap})`, `lower(${order})`);
    if (how === "equals") return `${lowered} = ${needle}`;
    return `${bindings.driver.position}(${lowered}, ${needle}) ${how === "contains" ? "> 0" : "= 1"}`;
  };
}

export function searchCondition(
  text: string,
  breadth: Breadth,
  { table, bindings }: Context,
): string {
  if (table.search.length === 0) fail(`${table.name} has no text to search. Use filters.`);
  const anywhere = (part: string, how: "equals" | "contains"): string =>
    `(${table.search.map(matcher(bindings, part, how)).join(" or ")})`;
  if (breadth === "narrow") return anywhere(text, "equals");
  const words = [...new Set(text.split(/\s+/))];
  if (words.length > MAX_WORDS) fail(`Search for at most ${MAX_WORDS} words.`);
  return words
    .map((word) => anywhere(word, "contains"))
    .join(breadth === "medium" ? " and " : " or ");
}
