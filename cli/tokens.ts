import { countTokens } from "gpt-tokenizer/encoding/o200k_base";

/** The o200k count. Text that spells a special token, such as <|endoftext|>, counts as text. */
export function tokens(text: string): number {
  return countTokens(text, { disallowedSpecial: new Set() });
}
