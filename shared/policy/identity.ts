import { systemValue } from "../mask/operation.ts";
import type { Call } from "../mask/types.ts";
import { MaskError } from "../util/errors.ts";
import { TOKEN_CALLER } from "./keys.ts";

/** Who the call is for, such as its tenant, as text that is the same for every mask of a Worker. */
export function identityOf(call: Call): string {
  const pairs = call.slots.identity.flatMap((arg) => {
    try {
      const value = systemValue(arg, call);
      return value === undefined ? [] : JSON.stringify([arg.claim, value]);
    } catch (error) {
      if (error instanceof MaskError && error.kind === "system") return [];
      throw error;
    }
  });
  // A user's clients share a conversation for the sake of taint, and nothing else in it.
  if (call.caller.id.startsWith(TOKEN_CALLER)) pairs.push(call.caller.id);
  return [...new Set(pairs)].sort().join();
}
