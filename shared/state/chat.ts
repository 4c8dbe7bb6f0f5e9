import type { CallSource } from "../mask/types.ts";
import { CONVERSATION_HEADER, SESSION_HEADER, SHARED_HEADER } from "../policy/conversation.ts";
import { MaskError } from "../util/errors.ts";
import { ASKS_ONLY } from "./session-id.ts";

type Request = Pick<CallSource, "headers" | "meta">;

const CONVERSATION_KEY = "toolmask/conversation";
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

/** The id that a client sends with every request, its lists included. */
export function listedId({ headers, meta }: Request): unknown {
  return headers.get(CONVERSATION_HEADER) || meta?.[CONVERSATION_KEY] || null;
}

/** The id that was given to the conversation, which may have several threads. */
export function givenId(request: Request): unknown {
  return listedId(request) ?? (request.meta?.[OPENAI_KEY] || null);
}

const isShared = ({ headers }: Request): boolean => headers.get(SHARED_HEADER) === "true";

/** The client's own id for its chat, unless the conversation was given one that means more. */
export function threadId(request: Request): unknown {
  return ((isShared(request) || givenId(request) === null) && request.meta?.[THREAD_KEY]) || null;
}

export function conversationId(request: Request): unknown {
  return threadId(request) ?? givenId(request);
}

export function isOneChat(request: Request): boolean {
  return threadId(request) !== null || (givenId(request) !== null && !isShared(request));
}

export function chatOf(request: Request): Chat {
  const thread = request.meta?.[THREAD_KEY];
  if (thread) return { prefix: prefixOf("_meta.threadId", thread), kind: "named" };
  const shared = isShared(request);
  // An id outranks the session, since some clients open a session for each call.
  if (isOneChat(request)) return { prefix: "", kind: "named" };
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
