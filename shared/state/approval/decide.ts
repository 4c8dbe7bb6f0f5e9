import type { CallSource } from "../../mask/types.ts";
import { audit } from "../../server/audit.ts";
import type { ServerConfig } from "../../server/config.ts";
import type { Ask } from "../address.ts";
import type { Approval } from "./approvals.ts";
import { owns } from "./owner.ts";

export const GONE = "This approval has expired, was used, or is not yours.";

/** A signed-in caller at one of its conversations. */
export interface ConversationVisit {
  config: ServerConfig;
  source: CallSource;
  ask: Ask;
}

export async function ownApprovals({ source, ask }: ConversationVisit): Promise<Approval[]> {
  const all = await ask<Approval[]>("listApprovals");
  return all.filter((approval) => owns(source.caller, approval));
}

/** Answers a question, or with "waiting" takes the answer back. Gives the approval as it now is. */
export async function decide(
  { config, source, ask }: ConversationVisit,
  before: Approval,
  state: Approval["state"],
): Promise<Approval | null> {
  const after = await (state === "waiting"
    ? ask<Approval | null>("withdrawDecision", [before.id])
    : ask<Approval | null>("decideApproval", [before.id, state]));
  if (after?.state === state && before.state !== state) {
    const event = state === "waiting" ? "withdrawn" : state;
    const { tool: mask } = before.question;
    audit(config, { event, mask, caller: source.caller.id, outcome: "ok" }, source);
  }
  return after;
}
