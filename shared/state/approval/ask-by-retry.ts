import type { Call } from "../../mask/types.ts";
import { unapproved } from "../../policy/confirm.ts";
import { conversationOf } from "../../policy/conversation.ts";
import { MaskError } from "../../util/errors.ts";
import { KEEP_MS } from "./approvals.ts";
import { formRequest, replyIn } from "./form.ts";
import type { Reply } from "./replies.ts";

const QUESTION = "approval";

/** What a 2026-07-28 client adds to a call when it repeats it with its user's answer. */
export interface Retry {
  requestState?: unknown;
  inputResponses?: Record<string, unknown> | null;
}

/** Ends the call with an `input_required` result. */
export async function askByRetry(text: string, digest: string, call: Call): Promise<never> {
  call.interruption = {
    resultType: "input_required",
    inputRequests: { [QUESTION]: formRequest(text) },
    requestState: await conversationOf(call).offer(digest, KEEP_MS),
  };
  throw new MaskError("asking");
}

/** The reply that a retry brings, once it is known to be for this very call. */
export async function replyInRetry(
  { requestState, inputResponses }: Retry,
  digest: string,
  call: Call,
): Promise<Reply | undefined> {
  if (typeof requestState !== "string") return undefined;
  if (!(await conversationOf(call).redeem(digest, requestState))) {
    call.interruption = "bad_state";
    throw unapproved(
      "the one that came has expired, was used before or was for other arguments. Call again to ask anew",
    );
  }
  const result = inputResponses?.[QUESTION];
  return result ? replyIn(result) : undefined;
}
