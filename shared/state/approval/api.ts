import * as v from "valibot";
import { startCall } from "../../mask/call.ts";
import { identityOf } from "../../policy/identity.ts";
import { parseRequest } from "../../server/mcp-request.ts";
import { refusal } from "../../server/refusal.ts";
import { withRequestText } from "../../server/request-body.ts";
import type { Approval } from "./approvals.ts";
import { forHost } from "./ask-elsewhere.ts";
import { decide, GONE, ownApprovals } from "./decide.ts";
import type { ConversationVisit } from "./decide.ts";

const Body = v.object({ approve: v.boolean() });
const MAX_BODY = 1024;
const PRIVATE = { headers: { "cache-control": "no-store" } };

/** A host acts for many people, so it gets only the approvals of the one that its headers name. */
async function approvalsOf(visit: ConversationVisit): Promise<Approval[]> {
  const identity = identityOf(startCall(visit.source));
  return (await ownApprovals(visit)).filter((approval) => approval.identity === identity);
}

async function change(
  visit: ConversationVisit,
  id: string,
  state: Approval["state"],
): Promise<Response> {
  const before = (await approvalsOf(visit)).find((approval) => approval.id === id);
  const after = before && (await decide(visit, before, state));
  if (!after) return refusal(404, `${GONE} Send the same headers as with the call.`);
  if (after.state !== state) return refusal(409, `This call is already ${after.state}.`);
  return Response.json(forHost(after), PRIVATE);
}

/** Answers `GET /approvals`. */
export async function listForHost(visit: ConversationVisit): Promise<Response> {
  return Response.json({ approvals: (await approvalsOf(visit)).map(forHost) }, PRIVATE);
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
