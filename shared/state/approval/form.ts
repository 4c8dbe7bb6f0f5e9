import type { ElicitRequest } from "@modelcontextprotocol/server";
import type { Reply } from "./replies.ts";

/** The request that has a client ask its user. */
export function formRequest(message: string): ElicitRequest {
  const properties = { approve: { type: "boolean", title: "Approve" } } as const;
  const requestedSchema = { type: "object" as const, properties, required: ["approve"] };
  return { method: "elicitation/create", params: { mode: "form", message, requestedSchema } };
}

/**
 * Only a filled-in form is surely a person's word. A client with nobody at it declines, cancels or
 * accepts an empty form by itself.
 */
export function replyIn(result: unknown): Reply {
  const { action, content } = (result ?? {}) as {
    action?: unknown;
    content?: { approve?: unknown } | null;
  };
  if (action !== "accept" || typeof content?.approve !== "boolean") return "unanswered";
  return content.approve ? "yes" : "no";
}
