import type { Call } from "../../mask/types.ts";
import { NOT_APPROVED, unapproved } from "../../policy/confirm.ts";
import type { ApprovalQuestion } from "../../policy/confirm.ts";
import { CONVERSATION_HEADER, isRemoteHost } from "../../policy/conversation.ts";
import { identityOf } from "../../policy/identity.ts";
import type { WaitingApproval } from "../../server/approval.ts";
import type { ServerConfig } from "../../server/config.ts";
import { MaskError } from "../../util/errors.ts";
import type { Ask } from "../address.ts";
import { conversationId } from "../chat.ts";
import { MAX_APPROVALS } from "./approvals.ts";
import type { Approval, NewApproval } from "./approvals.ts";
import { requiredOwner } from "./owner.ts";

const MAX_QUESTION = 100_000;

interface Unanswered {
  question: ApprovalQuestion;
  digest: string;
  server: string;
  /** The client was asked, and may or may not have shown the question. */
  asked: boolean;
}

/** An approval as a host gets it. */
export function forHost({ id, server, question, state, until }: Approval): WaitingApproval {
  return { id, server, ...question, state, expires: new Date(until).toISOString() };
}

/** Stores the question for the page and for the host. Gives the error that tells the model. */
export async function askElsewhere(
  config: ServerConfig,
  ask: Ask,
  { question, digest, server, asked }: Unanswered,
  call: Call,
): Promise<MaskError> {
  const refusal = (reason: string): MaskError =>
    asked ? new MaskError("unapproved", {}, NOT_APPROVED) : unapproved(reason);
  if (question.text.length > MAX_QUESTION)
    return refusal(`it is over ${MAX_QUESTION} characters, too long to show. Send less at a time`);

  const owner = requiredOwner(config.byName.get(question.tool)!, call);
  const opened: NewApproval = { digest, server, question, identity: identityOf(call), owner };
  const approval = await ask<Approval | null>("openApproval", [opened]);
  if (!approval)
    return refusal(
      `${MAX_APPROVALS} other calls are open for approval, which is the limit. Each ends within 10 minutes`,
    );

  call.waiting = { id: approval.id };
  const request = { ...forHost(approval), caller: call.caller.id, headers: answerHeaders(call) };
  const own = await config.onApproval?.(request, call.env);
  const link = own || (await call.link?.(call));
  if (!link) return refusal("this client cannot ask, and has no key to sign in with elsewhere");
  const where =
    !own && isRemoteHost(call)
      ? `in their application if it offers that, or else through its operator, who can sign in at ${link}`
      : `at ${link}`;
  // The person may really have said no, so the model must not press them. Clients quote these
  // texts, so a link never ends one.
  if (asked) {
    const way = `If they were never shown the question, they can answer it ${where} instead.`;
    return new MaskError("unapproved", {}, `${NOT_APPROVED} ${way}`);
  }
  return new MaskError(
    "asking",
    {},
    `Not done yet: this needs the user's approval. Ask them to give it ${where} and then repeat this call with the same arguments.`,
  );
}

/** The headers, beside its key, with which a host answers for this call. */
function answerHeaders(call: Call): Record<string, string> {
  const identity = call.slots.identity.map(({ header }) => [
    header,
    header && call.headers.get(header),
  ]);
  const all = [[CONVERSATION_HEADER, conversationId(call)], ...identity];
  return Object.fromEntries(all.filter(([, value]) => value)) as Record<string, string>;
}
