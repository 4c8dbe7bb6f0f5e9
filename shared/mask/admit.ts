import { MaskError } from "../util/errors.ts";
import { systemValue } from "./operation.ts";
import type { Call, Caller, Mask } from "./types.ts";

export function hasScopes(mask: Mask, caller: Caller): boolean {
  return mask.scopes.every((scope) => caller.scopes.includes(scope));
}

/**
 * Settles all that the caller and the request must supply, at any depth, so that a composed mask
 * cannot stop for a missing header or scope after it has written.
 */
export function admit(mask: Mask, call: Call): void {
  if (!hasScopes(mask, call.caller)) {
    const { scopes } = mask;
    throw new MaskError(
      "forbidden",
      { scopes },
      `${mask.name} needs the scope ${scopes.join(" and ")}.`,
    );
  }
  let missing: string[] | undefined;
  for (const [, arg] of mask.systemArgs) {
    try {
      if (arg.claim) systemValue(arg, call);
    } catch (error) {
      if (!(error instanceof MaskError) || error.kind !== "system") throw error;
      (missing ??= []).push(error.message);
    }
  }
  if (missing) throw new MaskError("system", {}, [...new Set(missing)].join("\n"));
}
