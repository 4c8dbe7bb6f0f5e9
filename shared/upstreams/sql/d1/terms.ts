/** A keyword, a comma, a comparison's sign, or a whole operand such as `t.at` or `max(a) || 'Z'`. */
export interface Term {
  /** With the white space before it. */
  text: string;
  /** Trimmed, in lower case. */
  word: string;
  /** The members, if it is a list in brackets. */
  items?: string[];
}

const TOKEN =
  /\s*(?:(?:'[^']*')+|"[^"]*"|`[^`]*`|\[[^\]]*\]|->>?|\|\||<<|>>|[<>!=]=|<>|[\p{L}\p{N}_$?]+|\S)/gu;
const JOINS = /^(?:[-+*/%.&|~]|->>?|\|\||<<|>>|collate|over|filter)$/;
// An operand can follow these, but they are no part of it.
const LEADS =
  /^(?:[,<>=]|[<>!=]=|<>|select|distinct|where|on|having|by|set|and|or|not|is|in|between|when|then|else)$/;

export const term = (text: string, items?: string[]): Term => ({
  text,
  word: text.trim().toLowerCase(),
  items,
});

const written = (terms: Term[]): string => terms.map(({ text }) => text).join("");

function members(terms: Term[]): string[] {
  const items = [""];
  for (const { text, word } of terms) items.push(word === "," ? "" : items.pop() + text);
  return items;
}

/** Passes each level of a statement through `edit`, from the innermost brackets out. */
export function editTerms(
  statement: string,
  edit: (terms: Term[], top: boolean) => Term[],
): string {
  const tokens = statement.match(TOKEN) ?? [];
  let at = 0;

  function level(closer?: string): Term[] {
    const terms: Term[] = [];
    let joining = false;
    while (at < tokens.length) {
      let next = term(tokens[at]!);
      const last = terms.at(-1);
      const afterOperand = last !== undefined && !joining && !LEADS.test(last.word);
      // A column may be called `end`.
      if (next.word === closer && (closer === ")" || afterOperand)) break;
      at++;
      const { word } = next;
      if (word === "(" || word === "case") {
        const inner = level(word === "(" ? ")" : "end");
        const items = word === "(" ? members(inner) : undefined;
        next = term(next.text + written(inner) + (tokens[at++] ?? ""), items);
      }
      if (last && (joining || (afterOperand && (word === "(" || JOINS.test(word)))))
        terms[terms.length - 1] = term(last.text + next.text);
      else terms.push(next);
      joining = JOINS.test(word);
    }
    return edit(terms, closer === undefined);
  }
  return written(level());
}
