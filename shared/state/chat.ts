import type { CallSource } from "../mask/types.ts";
import { CONVERSATION_HEADER, SESSION_HEADER, SHARED_HEADER } from "../policy/conversation.ts";
import { MaskError } from "../util/errors.ts";
import { ASKS_ONLY } from "./session-id.ts";

type Request = Pick<CallSource, "headers" | "meta">;

export const CONVERSATION_KEY = "toolmask/conversation";
const OPENAI_KEY = "openai/session";
const THREAD_KEY = "threadId";
export const MAX_ID = 256;

/** All that places a call in its conversation and chat. */
export const CHAT_HEADERS = [CONVERSATION_HEADER, SHARED_HEADER, SESSION_HEADER];
export const CHAT_META_KEYS = [CONVERSATION_KEY, OPENAI_KEY, THREAD_KEY];

/** A part of a conversation, with its own saved values, approvals and upstream sessions. */
export interface Chat {
  /** Goes before its keys in the store. Empty when it is the whole conversation. */
  prefix: string;
  /** "named": exactly one chat. "session": an MCP session. "shared": any number of chats. */
  kind: "named" | "session" | "shared";
}

export function conversationId({ headers, meta }: Request): unknown {
  return headers.get(CONVERSATION_HEADER) || meta?.[CONVERSATION_KEY] || meta?.[OPENAI_KEY] || null;
}

export function chatOf(request: Request): Chat {
  const thread = request.meta?.[THREAD_KEY];
  if (thread) return { prefix: prefixOf("_meta.threadId", thread), kind: "named" };
  const shared = request.headers.get(SHARED_HEADER) === "true";
  // An id outranks the session, since some clients open a session for each call.
  if (!shared && conversationId(request) !== null) return { prefix: "", kind: "named" };
  const session = request.headers.get(SESSION_HEADER);
  if (!session || session.startsWith(ASKS_ONLY)) return { prefix: "", kind: "shared" };
  return { prefix: prefixOf(SESSION_HEADER, session), kind: shared ? "shared" : "session" };
}

function prefixOf(name: string, id: unknown): string {
  const json = JSON.stringify(id);
  // The quotes do not count.
  if (json.length - 2 <= MAX_ID) return `${name}=${json} `;
  throw new MaskError("system", {}, `The client's ${name} is over ${MAX_ID} characters.`);
}
