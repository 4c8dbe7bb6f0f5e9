import * as base64url from "jose/base64url";
import { hasScopes } from "../mask/admit.ts";
import { answerCall } from "../mask/answer.ts";
import type { Call, Mask } from "../mask/types.ts";
import { fail } from "../util/errors.ts";
import { mayRound } from "../util/json.ts";
import { sha256 } from "../util/sha256.ts";
import { ownedKey } from "./kept.ts";
import type { Found, Toolset } from "./kept.ts";
import { remainderOf } from "./remainder.ts";
import type { Form, Remainder } from "./remainder.ts";

// The model must copy the id, so a call with longer arguments is not offered again.
const MAX_CALL = 600;
const DIGITS = 6;

/** What an id takes beside the call that it holds. */
export const ID_FRAME = 2 + 2 * DIGITS;

/** Whether running it again changes nothing, asks nobody and pays no model. */
function isRepeatable(mask: Mask): boolean {
  const { effect, idempotent, stateful, long, operations } = mask;
  return (
    effect === "read" &&
    idempotent &&
    !stateful &&
    !long &&
    !operations.some((one) => one.generates)
  );
}

/** A call as it goes into an id, if it may be repeated. */
export function packCall(mask: Mask, args: unknown): string | undefined {
  if (!isRepeatable(mask)) return undefined;
  const json = JSON.stringify(args ?? {});
  if (json.length > MAX_CALL || mayRound(json)) return undefined;
  return base64url.encode(`${mask.name} ${json}`);
}

const digestOf = async (remainder: Remainder): Promise<string> =>
  (await sha256(JSON.stringify(remainder))).slice(0, DIGITS);

/**
 * An id that needs no store. It need not be secret or signed: whoever makes one up gets only what
 * the same call would give them directly.
 */
export async function repeatId(
  toolset: Toolset,
  call: Call,
  packed: string,
  form: Form,
  remainder: Remainder,
): Promise<string> {
  const owner = (await ownedKey(toolset, call, packed)).slice(0, DIGITS);
  return `${packed}.${form[0]}${owner}${await digestOf(remainder)}`;
}

/** Runs the read of an id again, through the whole pipeline, and cuts it in the same place. */
export async function repeat(
  toolset: Toolset,
  call: Call,
  id: string,
  offerRoom: (mask: Mask, args: unknown) => number,
): Promise<Found | undefined> {
  const [packed = "", tail = ""] = id.split(".");
  const owner = (await ownedKey(toolset, call, packed)).slice(0, DIGITS);
  if (tail.slice(1, 1 + DIGITS) !== owner) return undefined;
  const text = new TextDecoder().decode(base64url.decode(packed));
  const mask = toolset.masks.find(({ name }) => text.startsWith(`${name} `));
  if (!mask || !isRepeatable(mask) || !hasScopes(mask, call.caller)) return undefined;

  const args: unknown = JSON.parse(text.slice(mask.name.length));
  const form = tail.startsWith("d") ? "data" : "content";
  let found = undefined as Found | undefined;
  await answerCall(mask, args, call, toolset.budget, {
    room: () => offerRoom(mask, args),
    async make(whole, cuts, budget) {
      found = { mask, budget, remainder: remainderOf(form, whole, cuts) };
      return {};
    },
  });
  if (!found?.remainder.sections.length)
    return fail(`The result has changed, and has no rest now. Call ${mask.name} again.`);
  return { ...found, changed: !tail.endsWith(await digestOf(found.remainder)) };
}
