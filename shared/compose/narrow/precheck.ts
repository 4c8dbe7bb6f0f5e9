import { checkedArguments } from "../../mask/pipeline.ts";
import { reword } from "../../mask/prompts.ts";
import type { Arguments, Mask, Prompts } from "../../mask/types.ts";
import { toMaskError } from "../../util/errors.ts";

/** A narrowed mask always calls its base, so the base's refusals are known before it runs. */
export function precheck(
  base: Mask,
  fill: (args: Arguments) => unknown,
  prompts?: Prompts,
): Mask["precheck"] {
  return async (args, call) => {
    try {
      const filled = await checkedArguments(base, fill(args), { ...call, dry: true });
      await base.precheck?.(filled, call);
    } catch (thrown) {
      throw reword(toMaskError(thrown), prompts, args);
    }
  };
}
