import type { Column } from "../types.ts";
import { written } from "./terms.ts";
import type { Term } from "./terms.ts";

/** A term whose `text` is rewritten. Its `word` is still what the author wrote. */
export interface Operand extends Term {
  /** As the author wrote it, for messages. */
  source: string;
  /** The parameter that its value can come from. */
  param?: Column;
  /** It is made from the parameter, but is no longer a value of that type. */
  altered?: boolean;
  /** The members of a list in brackets. */
  items?: Operand[];
  /** The results of a subquery that come from a parameter. */
  results?: Result[];
}

export interface Result {
  position: number;
  name?: string;
  value: Operand;
}

/** Its text does not sort as its values do. */
export const isReordered = ({ param }: Pick<Operand, "param">): boolean =>
  param?.kind === "timestamp" || param?.kind === "decimal";

/** One operand in place of several. It holds the parameter of any of the `sources`. */
export function merged(
  operands: readonly Operand[],
  sources: readonly Operand[] = operands,
  text = written(operands),
): Operand {
  const source = operands.map((one) => one.source).join("");
  const { param } = sources.find(isReordered) ?? sources.find((one) => one.param) ?? {};
  const altered = sources.some((one) => one.altered);
  return { text, source, word: source.trim().toLowerCase(), param, altered };
}
