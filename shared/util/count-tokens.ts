import { estimateTokenCount } from "tokenx";

/** An estimate, since a real tokenizer would add a megabyte to a Worker and fit only some models. */
export function countTokens(text: string): number {
  return estimateTokenCount(text);
}
