import type * as v from "valibot";
import { defineMask } from "../mask/define-mask.ts";
import type { MaskOptions, ObjectSchema, OutputSchema } from "../mask/define-mask.ts";
import type { Arguments, Mask, None, SystemArgs, SystemValues } from "../mask/types.ts";
import type { LoopOptions, Task } from "./loop-options.ts";
import { defineLoop } from "./loop.ts";

export type SmartMaskOptions<
  Input extends ObjectSchema,
  Output extends OutputSchema,
  System extends SystemArgs,
> = Omit<MaskOptions<Input, Output, System, None, None>, "uses" | "saves" | "errors"> &
  LoopOptions<Output> & {
    /** Default: the input as JSON is the prompt. */
    task?: (
      args: NoInfer<Arguments<v.InferOutput<Input>, SystemValues<System>>>,
    ) => Task<NoInfer<v.InferInput<Output>>>;
  };

/** A mask whose whole `run` is a loop. */
export function smartMask<
  Input extends ObjectSchema,
  Output extends OutputSchema,
  System extends SystemArgs = None,
>(
  options: SmartMaskOptions<Input, Output, System>,
): Mask<v.InferInput<Input>, v.InferOutput<Output>, SystemValues<System>> {
  const { model, instructions, uses, endsWith, limits, stuck, task, ...rest } = options;
  const loop = defineLoop({
    model,
    instructions,
    uses,
    endsWith,
    limits,
    stuck,
    output: rest.output,
  });
  return defineMask<Input, Output, System, typeof loop.uses>({ ...rest, uses: loop.uses }).run(
    (context) => {
      const { input, system } = context;
      return loop.run(
        context,
        task?.({ input, system } as never) ?? { prompt: JSON.stringify(input) },
      );
    },
  );
}
