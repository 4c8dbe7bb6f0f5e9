import { ago } from "../../account/ago.ts";
import type { Visit } from "../../account/section.ts";
import { personOf } from "../../policy/person.ts";
import { MaskError } from "../../util/errors.ts";
import type { Address, Objects } from "../address.ts";
import type { ConversationVisit } from "../approval/decide.ts";
import { addressBehind, linkedOf } from "./link.ts";

/** A conversation on the page. */
export interface Shown extends ConversationVisit {
  /** Names it in a button. */
  ref: string;
  title: string;
}

async function find(objects: Objects, { config, source, ref }: Visit): Promise<Shown[]> {
  const shown = (address: Address, ref: string, title: string): Shown => ({
    config,
    source,
    ask: objects.asker(source, address),
    ref,
    title,
  });
  if (ref) {
    const address = await addressBehind(objects, source, ref);
    if (address) return [shown(address, "", "")];
    const message = "This link has expired, or is for another key or person than this one.";
    throw new MaskError("forbidden", {}, message);
  }
  const named = (await linkedOf(objects, source))
    .filter(({ address }) => address[1] !== null)
    .map((one) => shown(one.address, one.ref, `The chat that last sent you here ${ago(one.at)}`));
  if (source.caller.host) return named;
  return [...named, shown([personOf(source.caller.id), null], "", "All chats that send no id")];
}

const found = /* @__PURE__ */ new WeakMap<Visit, Promise<Shown[]>>();

/** The conversation of the link that was opened, or at `/account/` all that are known of the caller. */
export function shownAt(objects: Objects, visit: Visit): Promise<Shown[]> {
  if (!found.has(visit)) found.set(visit, find(objects, visit));
  return found.get(visit)!;
}
