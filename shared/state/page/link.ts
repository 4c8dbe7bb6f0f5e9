import { baseOf } from "../../account/base.ts";
import { GUEST } from "../../account/sign-in-form.ts";
import type { Call, CallSource } from "../../mask/types.ts";
import { CONVERSATION_HEADER } from "../../policy/conversation.ts";
import { personOf } from "../../policy/person.ts";
import { sha256 } from "../../util/sha256.ts";
import type { Address, Objects } from "../address.ts";
import type { Approval } from "../approval/approvals.ts";
import { owns, requiredOwner } from "../approval/owner.ts";

const REF_LENGTH = 16;
const KEEP_MS = 24 * 3_600_000;

/** A conversation that a link was given for, in the list of its caller. */
export interface Linked extends Pick<Approval, "owner"> {
  format: 1;
  ref: string;
  address: Address;
  /** When the latest link was given. */
  at: number;
}

const listOf = ({ caller }: CallSource): Address => [personOf(caller.id), "all", "links"];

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
  const owner = requiredOwner({ scopes: [] }, call);
  const linked: Linked = { format: 1, ref, address, at: Date.now(), owner };
  // The list holds only the latest, so a link does not depend on it.
  const [kept] = await Promise.allSettled([
    asker(call, [address[0], ref, "link"])("keep", ["address", text, KEEP_MS]),
    asker(call, listOf(call))("keep", [ref, JSON.stringify(linked), KEEP_MS]),
  ]);
  // What the link goes with is worth saying without it.
  return kept.status === "fulfilled" ? page + ref : undefined;
}

/** The conversation behind a link, if it is this caller's. */
export async function addressBehind(
  { addressOf, asker }: Objects,
  source: CallSource,
  ref: string,
): Promise<Address | undefined> {
  if (source.caller.anonymous) return ref === GUEST ? addressOf(source) : undefined;
  if (ref.length !== REF_LENGTH) return undefined;
  const ask = asker(source, [personOf(source.caller.id), ref, "link"]);
  const text = await ask<string | null>("recall", ["address"]);
  return text === null ? undefined : (JSON.parse(text) as Address);
}

/** The caller's conversations that have a link, the latest first. */
export async function linkedOf({ asker }: Objects, source: CallSource): Promise<Linked[]> {
  const texts = await asker(source, listOf(source))<string[]>("recallAll");
  const all = texts.map((text) => JSON.parse(text) as Linked);
  return all.filter((linked) => owns(source.caller, linked)).reverse();
}
