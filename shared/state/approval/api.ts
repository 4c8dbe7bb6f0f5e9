import * as v from "valibot";
import { startCall } from "../../mask/call.ts";
import { identityOf } from "../../policy/identity.ts";
import { parseRequest } from "../../server/mcp-request.ts";
import { refusal } from "../../server/refusal.ts";
import { withRequestText } from "../../server/request-body.ts";
import type { Approval } from "./approvals.ts";
import { forHost } from "./ask-elsewhere.ts";
import { decide, ownApprovals } from "./decide.ts";
import type { ConversationVisit, Found } from "./decide.ts";

const Body = v.object({ approve: v.boolean() });
const MAX_BODY = 1024;
const PRIVATE = { headers: { "cache-control": "no-store" } };

/** A host acts for many people, so it gets only the approvals of the one that its headers name. */
async function approvalsOf(visit: ConversationVisit): Promise<Found[]> {
  const identity = identityOf(startCall(visit.source));
  return (await ownApprovals(visit)).filter(({ approval }) => approval.identity === identity);
}

async function change(
  visit: ConversationVisit,
  id: string,
  state: Approval["state"],
): Promise<Response> {
  const end = await decide(await approvalsOf(visit), id, state);
  if (!("problem" in end)) return Response.json(forHost(end), PRIVATE);
  const hint = end.status === 404 ? " Send the same headers as with the call." : "";
  return refusal(end.status, end.problem + hint);
}

/** Answers `GET /approvals`. */
export async function listForHost(visit: ConversationVisit): Promise<Response> {
  const approvals = (await approvalsOf(visit)).map(({ approval }) => forHost(approval));
  return Response.json({ approvals }, PRIVATE);
}

/** Answers `POST` and `DELETE` of `/approvals/<id>`. */
export function answerForHost(
  visit: ConversationVisit,
  request: Request,
  id: string,
): Promise<Response> {
  if (request.method === "DELETE") return change(visit, id, "waiting");
  return withRequestText(request, request.headers, MAX_BODY, async (text) => {
    const body = parseRequest(text);
    if (!v.is(Body, body)) return refusal(400, 'Send {"approve":true} or {"approve":false}.');
    return change(visit, id, body.approve ? "approved" : "declined");
  });
}
