import { systemValue } from "../mask/operation.ts";
import type { Call } from "../mask/types.ts";
import { MaskError } from "../util/errors.ts";
import { TOKEN_CALLER } from "./keys.ts";

/** The call's identity arguments, such as its tenant, which are the same for every mask of a Worker. */
export function identityValues(call: Call): string[] {
  const pairs = call.slots.identity.flatMap((arg) => {
    try {
      const value = systemValue(arg, call);
      return value === undefined ? [] : JSON.stringify([arg.claim, value]);
    } catch (error) {
      if (error instanceof MaskError && error.kind === "system") return [];
      throw error;
    }
  });
  return [...new Set(pairs)].sort();
}

/** Who the call is for, as text. */
export function identityOf(call: Call): string {
  const { id } = call.caller;
  // A user's clients share a conversation for the sake of taint, and nothing else in it.
  return [...identityValues(call), ...(id.startsWith(TOKEN_CALLER) ? [id] : [])].sort().join();
}
