import { html } from "hono/html";
import type { CallSource } from "../../mask/types.ts";
import type { ServerConfig } from "../../server/config.ts";
import { deny, refusal } from "../../server/refusal.ts";
import type { Objects } from "../address.ts";
import { approvalsSection } from "./approvals-section.ts";
import { conversationSection } from "./conversation-section.ts";
import { addressBehind } from "./link.ts";
import type { Notice } from "./section.ts";
import { pageResponse } from "./shell.ts";

const SECTIONS = [approvalsSection, conversationSection];
const ACTIONS = new Map(SECTIONS.flatMap(({ actions }) => Object.entries(actions)));

/** Does what a pressed button asks, if any, and gives all that the signed-in person sees. */
export async function answerPage(
  objects: Objects,
  config: ServerConfig,
  request: Request,
  source: CallSource,
  ref: string,
): Promise<Response> {
  const address = await addressBehind(objects, source, ref);
  if (!address) {
    const message = "This link has expired, or is for another key than this one.";
    const record = { caller: source.caller.id, outcome: "forbidden" } as const;
    return deny(config, { ...source, request }, 403, message, record);
  }
  const visit = { config, source, ask: objects.asker(source, address) };
  let notice: Notice | undefined;
  if (request.method === "POST") {
    const query = new URL(request.url).searchParams;
    const action = ACTIONS.get(query.get("action") ?? "");
    if (!action) return refusal(400, "The page has no such action. Reload it.");
    notice = await action(visit, query.get("value") ?? "");
  }
  const sections = await Promise.all(SECTIONS.map((section) => section.render(visit)));
  const page = await html`${
    notice &&
    html`<p class="notice ${notice.failed ? "bad" : "good"}" tabindex="-1">${notice.text}</p>`
  }
  ${sections}`;
  return pageResponse("text/html", page.toString());
}
