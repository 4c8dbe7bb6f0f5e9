import type { Mask, SystemArg } from "../mask/types.ts";

export const systemArgsOf = (masks: readonly Mask[]): SystemArg[] =>
  masks.flatMap((mask) => mask.systemArgs.map(([, arg]) => arg));
