import type { Call } from "../mask/types.ts";
import { spellOut, unapproved } from "../policy/confirm.ts";
import { conversationOf } from "../policy/conversation.ts";
import { identityOf } from "../policy/identity.ts";
import { MaskError } from "../util/errors.ts";
import { redactText } from "../util/redact.ts";
import { sha256 } from "../util/sha256.ts";

const KEEP_MS = 10 * 60_000;
const QUESTION = "approval";

/** The parts of a `tools/call` that take part in an elicitation. */
export interface ApprovalRequest {
  legacy: boolean;
  elicitation?: { form?: unknown; url?: unknown };
  state: unknown;
  responses?: Record<string, unknown>;
}

export interface Elicitation {
  inputRequests: Record<string, object>;
  requestState: string;
}

/** What MCP wants sent in place of the call's result: a question, or one of two protocol errors. */
export type Interruption = Elicitation | "cannot_ask" | "bad_state";

/** Asks by an `input_required` result, and checks the client's retry. */
export function approver(
  request: ApprovalRequest,
  interrupt: (interruption: Interruption) => void,
): NonNullable<Call["approve"]> {
  return async (question, call) => {
    const { legacy, elicitation, state, responses } = request;
    if (legacy)
      throw unapproved(
        "this client speaks an MCP revision before 2026-07-28, in which a stateless server cannot ask",
      );
    if (!elicitation || (elicitation.url && !elicitation.form)) {
      interrupt("cannot_ask");
      throw unapproved("this client does not support form elicitation");
    }
    const conversation = conversationOf(call);
    // The approval is for these words, and for the values behind them that the person never sees.
    const digest = await sha256(
      JSON.stringify(
        [question, identityOf(call), [...call.system.values()], [...(call.saved ?? [])]],
        spellOut,
      ),
    );
    if (typeof state === "string") {
      if (!(await conversation.redeem(digest, state))) {
        interrupt("bad_state");
        throw unapproved(
          "the one that came has expired, was used before or was for other arguments. Call again to ask anew",
        );
      }
      const answer = responses?.[QUESTION] as
        | { action?: string; content?: { approve?: unknown } }
        | undefined;
      // A retry without the answer is asked again.
      if (answer) return answer.action === "accept" && answer.content?.approve === true;
    }
    const properties = { approve: { type: "boolean", title: "Approve" } };
    const params = {
      mode: "form",
      message: redactText(question, call.secrets),
      requestedSchema: { type: "object", properties, required: ["approve"] },
    };
    const requestState = await conversation.offer(digest, KEEP_MS);
    interrupt({
      inputRequests: { [QUESTION]: { method: "elicitation/create", params } },
      requestState,
    });
    throw new MaskError("asking");
  };
}
