import { joined } from "../../upstreams/sql/joined.ts";
import { textColumn } from "../../upstreams/sql/types.ts";
import { fail } from "../../util/errors.ts";
import { fold, foldLetter, IRREGULAR } from "../query/fold.ts";
import type { Bindings } from "./bindings.ts";
import type { Field } from "./table.ts";
import type { Context } from "./context.ts";
import { anyMember } from "./lists.ts";

export const BREADTHS = ["narrow", "medium", "wide"] as const;
export type Breadth = (typeof BREADTHS)[number];

const MAX_WORDS = 8;
const TEXT = textColumn("the text");

/** Matches in any letter case, composed or decomposed. It uses no LIKE, so no character is a wildcard. */
export function matcher(
  bindings: Bindings,
  text: string,
  how: "equals" | "contains" | "starts_with",
): (field: Field) => string {
  const bind = (value: string): string => bindings.comparable(TEXT, value);
  const folded = fold(text);
  const forms = [...new Set([folded.normalize(), folded.normalize("NFD")])].map((form) => {
    // Both databases lower only A to Z here, so other letters of the text are replaced one by one.
    const cased = [...new Set(form.match(/\P{ASCII}/gu))].flatMap((letter) => {
      const upper = letter.toUpperCase();
      return upper !== letter && foldLetter(upper) === letter && upper.length === letter.length
        ? `${bind(upper)}, ${bind(letter)}`
        : [];
    });
    const irregular = IRREGULAR.filter(([, to]) => form.includes(to));
    const swaps = [...cased, ...irregular.map(([from, to]) => `'${from}', '${to}'`)];
    return { swaps, needle: bind(form) };
  });
  return ({ order }) => {
    const tests = forms.map(({ swaps, needle }) => {
      const lowered = swaps.reduce(
        (inner, swap) => `replace(${inner}, ${swap})`,
        `lower(${order})`,
      );
      if (how === "equals") return `${lowered} = ${needle}`;
      return `${bindings.driver.position}(${lowered}, ${needle}) ${how === "contains" ? "> 0" : "= 1"}`;
    });
    return joined(tests, "or");
  };
}

export function searchCondition(
  text: string,
  breadth: Breadth,
  { table, bindings }: Context,
): string {
  if (table.search.length === 0) fail(`${table.name} has no text to search. Use filters.`);
  const anywhere = (part: string, how: "equals" | "contains"): string => {
    const test = matcher(bindings, part, how);
    const tests = table.search.map((field) =>
      field.list ? anyMember(bindings.driver, field, test) : test(field),
    );
    return joined(tests, "or");
  };
  if (breadth === "narrow") return anywhere(text, "equals");
  const words = [...new Set(text.split(/\s+/))];
  if (words.length > MAX_WORDS) fail(`Search for at most ${MAX_WORDS} words.`);
  return words
    .map((word) => anywhere(word, "contains"))
    .join(breadth === "medium" ? " and " : " or ");
}
