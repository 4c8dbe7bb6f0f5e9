import { html } from "hono/html";
import { deny, refusal } from "../server/refusal.ts";
import { MaskError } from "../util/errors.ts";
import { pageResponse } from "./page-response.ts";
import type { Notice, Section, Visit } from "./section.ts";

async function view(sections: readonly Section[], visit: Visit): Promise<Response> {
  const { request, query } = visit;
  let notice: Notice | undefined;
  if (request.method === "POST") {
    const name = query.get("action") ?? "";
    const section = sections.find(({ actions }) => Object.hasOwn(actions, name));
    if (!section) return refusal(400, "The page has no such action. Reload it.");
    notice = await section.actions[name]!(visit, query.get("value") ?? "");
  }
  const parts = await Promise.all(sections.map((section) => section.render(visit)));
  const told =
    notice &&
    html`<p class="notice ${notice.failed ? "bad" : "good"}" tabindex="-1">${notice.text}</p>`;
  const none = html`<p class="empty" tabindex="-1">There is nothing here for this key.</p>`;
  const page = await html`${told}${parts.some(Boolean) ? parts : none}`;
  const response = pageResponse("text/html", page.toString());
  if (notice?.redirect) response.headers.set("x-toolmask-redirect", notice.redirect);
  if (notice?.cookie) response.headers.set("set-cookie", notice.cookie);
  return response;
}

export function refuseVisit({ config, source, request }: Visit, message: string): Response {
  const record = { caller: source.caller.id, outcome: "forbidden" } as const;
  return deny(config, { ...source, request }, 403, message, record);
}

/** Does what a pressed button asks, if any, and gives all that the signed-in person sees. */
export async function answerView(sections: readonly Section[], visit: Visit): Promise<Response> {
  if (visit.source.caller.anonymous && !visit.ref)
    return refuseVisit(visit, "The key is not valid.");
  return view(sections, visit).catch((error: unknown) => {
    if (error instanceof MaskError && error.kind === "forbidden")
      return refuseVisit(visit, error.message);
    throw error;
  });
}
