import type { Call } from "../../mask/types.ts";
import { unapproved } from "../../policy/confirm.ts";
import { conversationOf } from "../../policy/conversation.ts";
import { identityOf } from "../../policy/identity.ts";
import { MaskError } from "../../util/errors.ts";
import type { Ask } from "../address.ts";
import type { Events } from "../../server/event-stream.ts";
import { formRequest } from "./form.ts";
import type { Reply } from "./replies.ts";

/** Starts the JSON-RPC id of each question. */
export const QUESTION_ID = "approval-";
const POLL_MS = 25_000;

/** A 2025-era call that can ask, with the object where its session's replies arrive. */
export interface AskingStream {
  callId: unknown;
  events: Events;
  replies: Ask;
}

/** Sends the question on the call's event stream, and waits for the reply. */
export async function askOnStream(
  text: string,
  call: Call,
  { callId, events, replies }: AskingStream,
): Promise<Reply> {
  const id = QUESTION_ID + crypto.randomUUID();
  if (!(await replies<boolean>("expectReply", [id, callId]))) return "unanswered";
  events.send({ id, ...formRequest(text) });

  const left = (): boolean => events.gone || Boolean(call.signal?.aborted);
  let reply: Reply | null;
  while (!(reply = await replies<Reply | null>("awaitReply", [id, POLL_MS], POLL_MS))) {
    if (left()) await replies("cancelCall", [callId]);
    else events.keepAlive();
  }
  // A late yes must not run a call whose result nobody would get.
  if (reply === "cancelled" || left()) {
    events.send({ method: "notifications/cancelled", params: { requestId: id } });
    throw new MaskError("cancelled");
  }
  if (reply === "yes" && call.saved) await checkSaved(call);
  return reply;
}

/** The call has held its saved values while the person thought, and another may have changed them. */
async function checkSaved(call: Call): Promise<void> {
  const now = await conversationOf(call).load(identityOf(call));
  if (JSON.stringify(now) !== JSON.stringify(Object.fromEntries(call.saved!)))
    throw unapproved("the saved values changed while they were asked. Call again to ask anew");
}
