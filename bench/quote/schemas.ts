import * as v from "valibot";
import { SYMBOL, SYMBOL_HELP } from "./job.ts";
import type { Price } from "./job.ts";

type Fields<Shape> = v.ObjectSchema<
  { [Key in keyof Shape]: v.GenericSchema<Shape[Key]> },
  undefined
>;

// Each tool gets schemas of its own, as real tools have.
export const input = (): Fields<{ symbol: string }> =>
  v.object({ symbol: v.pipe(v.string(), v.regex(SYMBOL), v.description(SYMBOL_HELP)) });

export const output = (): Fields<Price> =>
  v.object({ symbol: v.string(), price: v.number(), currency: v.string() });
