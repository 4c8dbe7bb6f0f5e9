import type { Call, CallSource } from "../../mask/types.ts";
import { CONVERSATION_HEADER } from "../../policy/conversation.ts";
import { sha256 } from "../../util/sha256.ts";
import type { Address, Objects } from "../address.ts";

/** The page of every caller without a key, who signs in with the conversation's id. */
export const GUEST = "guest";
const REF_LENGTH = 16;
const KEEP_MS = 24 * 3_600_000;
const PREFIX = /^(\/[\w.~-]+)+$/;

/** Where the Worker is served. A proxy that takes a prefix off the path names it in a header. */
function baseOf({ url, headers }: Request): string {
  const prefix = headers.get("x-forwarded-prefix") ?? "";
  return new URL(url).origin + (PREFIX.test(prefix) ? prefix : "");
}

/**
 * The page of a call's conversation. The model reads it, so it must not give away the id, which is
 * all that a public Worker asks for. It points to that id among the caller's own objects.
 */
export async function linkTo(
  { addressOf, asker }: Objects,
  request: Request,
  call: Call,
): Promise<string | undefined> {
  const page = `${baseOf(request)}/account/`;
  const address = addressOf(call);
  // A person can look up an id that is in their settings, but not one that the client made up.
  if (call.caller.anonymous)
    return call.headers.get(CONVERSATION_HEADER) === address[1] ? page + GUEST : undefined;
  const text = JSON.stringify(address);
  const ref = (await sha256(text)).slice(0, REF_LENGTH);
  return asker(call, [address[0], ref, "link"])("keep", ["address", text, KEEP_MS]).then(
    () => page + ref,
    // What the link goes with is worth saying without it.
    () => undefined,
  );
}

/** The conversation behind a link, if it is this caller's. */
export async function addressBehind(
  { addressOf, asker, holder }: Objects,
  source: CallSource,
  ref: string,
): Promise<Address | undefined> {
  if (source.caller.anonymous) return ref === GUEST ? addressOf(source) : undefined;
  if (ref.length !== REF_LENGTH) return undefined;
  const ask = asker(source, [holder(source.caller.id), ref, "link"]);
  const text = await ask<string | null>("recall", ["address"]);
  return text === null ? undefined : (JSON.parse(text) as Address);
}
