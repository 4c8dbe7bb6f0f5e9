import { inputError } from "../../mask/input-error.ts";
import { systemValues } from "../../mask/operation.ts";
import { reword } from "../../mask/prompts.ts";
import type { Arguments, Mask, Prompts } from "../../mask/types.ts";
import { MaskError, toMaskError } from "../../util/errors.ts";

/** A narrowed mask always calls its base, so the base's refusals are known before it runs. */
export function precheck(
  base: Mask,
  fill: (args: Arguments) => unknown,
  prompts?: Prompts,
): Mask["precheck"] {
  return async (args, call) => {
    try {
      const { value: input, problems } = base.input.check(fill(args));
      if (problems) throw inputError(base, problems);
      const filled = { input, system: systemValues(base.system, call) };
      for (const guard of base.guards ?? []) {
        // A rate limit would count the call twice.
        const refusal: unknown = guard.withCall ? undefined : await guard(filled);
        if (refusal === undefined) continue;
        throw new MaskError("refused", {}, (typeof refusal === "string" && refusal) || undefined);
      }
      await base.precheck?.(filled, call);
    } catch (thrown) {
      throw reword(toMaskError(thrown), prompts, args);
    }
  };
}
