/** A keyword, a comma, a comparison's sign, or a whole operand such as `t.at` or `max(a) || 'Z'`. */
export interface Term {
  /** With the white space before it. */
  text: string;
  /** Trimmed, in lower case. */
  word: string;
  /** The tokens and brackets of an operand that has several. */
  parts?: Term[];
  /** What stands in brackets, or between CASE and END. */
  inner?: { open: string; terms: Term[]; close: string };
}

const TOKEN =
  /\s*(?:(?:'[^']*')+|"[^"]*"|`[^`]*`|\[[^\]]*\]|->>?|\|\||<<|>>|[<>!=]=|<>|[\p{L}\p{N}_$?]+|\S)/gu;
const JOINS = /^(?:[-+*/%.&|~]|->>?|\|\||<<|>>|collate|over|filter)$/;
// An operand can follow these, but they are no part of it.
const LEADS =
  /^(?:[,<>=]|[<>!=]=|<>|select|distinct|all|as|materialized|from|join|values|where|on|having|by|set|and|or|not|is|in|between|when|then|else)$/;

export const COLUMN = /^(?:[\p{L}_][\p{L}\p{N}_$]*|"[^"]*"|`[^`]*`|\[[^\]]*\]|\.)+$/u;

const term = (text: string): Term => ({ text, word: text.trim().toLowerCase() });

export const written = (terms: readonly Term[]): string => terms.map(({ text }) => text).join("");

export function split<T extends Term>(terms: readonly T[], separator = /^,$/): T[][] {
  const lists: T[][] = [[]];
  for (const one of terms) {
    if (separator.test(one.word)) lists.push([]);
    else lists.at(-1)!.push(one);
  }
  return lists;
}

export function parseTerms(statement: string): Term[] {
  const tokens = statement.match(TOKEN) ?? [];
  let at = 0;

  function level(closer?: string): Term[] {
    const terms: Term[] = [];
    let joining = false;
    while (at < tokens.length) {
      let next = term(tokens[at]!);
      const last = terms.at(-1);
      const afterOperand: boolean = last !== undefined && !joining && !LEADS.test(last.word);
      // A column may be called `end`.
      if (next.word === closer && (closer === ")" || afterOperand)) break;
      at++;
      const { word, text: open } = next;
      if (word === "(" || word === "case") {
        const inside = level(word === "(" ? ")" : "end");
        const close = tokens[at++] ?? "";
        next = { ...term(open + written(inside) + close), inner: { open, terms: inside, close } };
      }
      if (last && (joining || (afterOperand && (word === "(" || JOINS.test(word))))) {
        const parts = [...(last.parts ?? [last]), next];
        terms[terms.length - 1] = { ...term(written(parts)), parts };
      } else terms.push(next);
      // The star of `SELECT *` multiplies nothing.
      joining = JOINS.test(word) && (word !== "*" || afterOperand);
    }
    return terms;
  }
  return level();
}
