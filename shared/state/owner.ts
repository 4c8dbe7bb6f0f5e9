import type { Call } from "../mask/types.ts";
import { identityOf } from "../policy/identity.ts";
import { chatOf, conversationId } from "./chat.ts";

/** The caller, its chat and its identity arguments, as one text. */
export function ownerOf(call: Call): string {
  const { id, anonymous = false } = call.caller;
  return JSON.stringify([
    id,
    anonymous,
    conversationId(call),
    chatOf(call).prefix,
    identityOf(call),
  ]);
}
