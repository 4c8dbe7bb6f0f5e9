import type { CallSource } from "../../mask/types.ts";
import { audit } from "../../server/audit.ts";
import type { ServerConfig } from "../../server/config.ts";
import type { Ask } from "../address.ts";
import type { Approval } from "./approvals.ts";
import { owns } from "./owner.ts";

const GONE = "This approval has expired, was used, or is not yours.";

/** A signed-in caller at one of its conversations. */
export interface ConversationVisit {
  config: ServerConfig;
  source: CallSource;
  ask: Ask;
}

/** An approval, with the conversation that holds it. */
export interface Found {
  visit: ConversationVisit;
  approval: Approval;
}

export async function ownApprovals(visit: ConversationVisit): Promise<Found[]> {
  const all = await visit.ask<Approval[]>("listApprovals");
  return all
    .filter((one) => owns(visit.source.caller, one))
    .map((approval) => ({ visit, approval }));
}

/** Answers a question, or with "waiting" takes the answer back. Gives the approval, or why not. */
export async function decide(
  among: Found[],
  id: string,
  state: Approval["state"],
): Promise<Approval | { status: 404 | 409; problem: string }> {
  const found = among.find(({ approval }) => approval.id === id);
  const method = state === "waiting" ? "withdrawDecision" : "decideApproval";
  const after = found && (await found.visit.ask<Approval | null>(method, [id, state]));
  if (!after) return { status: 404, problem: GONE };
  if (after.state !== state)
    return { status: 409, problem: `This call is already ${after.state}.` };
  if (found.approval.state !== state) {
    const { config, source } = found.visit;
    const event = state === "waiting" ? "withdrawn" : state;
    const { tool: mask } = after.question;
    audit(config, { event, mask, caller: source.caller.id, outcome: "ok" }, source);
  }
  return after;
}
