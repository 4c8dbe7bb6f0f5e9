import type { CallSource } from "../mask/types.ts";
import { SESSION_HEADER } from "../policy/conversation.ts";

interface Message {
  method?: unknown;
  params?: { clientInfo?: { name?: unknown }; capabilities?: unknown };
}

// These open a session for each call, so a session would lose their saved values at once. LangChain
// in Python has the Python SDK's default name, "mcp".
const SESSION_PER_CALL = /^(mcp$|claude-ai|anthropic\/|openai-mcp)|langchain/i;
// A 2025-era client states its capabilities only once, so its session id carries them.
const ASKS = "ask-";
/** Starts the id of a session that names no chat. */
export const ASKS_ONLY = "ask-only-";

/** Whether a client with these capabilities can put a form before its user. */
export function showsForms(capabilities: unknown): boolean {
  const { elicitation } = (capabilities ?? {}) as { elicitation?: { form?: object; url?: object } };
  return Boolean(elicitation && (elicitation.form ?? !elicitation.url));
}

/** The id of a 2025-era session whose client shows forms. */
export function askingSession({ headers }: CallSource): string | undefined {
  const session = headers.get(SESSION_HEADER);
  return session?.startsWith(ASKS) ? session : undefined;
}

/** Answers `initialize` with a session id. Nothing is stored. */
export function withSessionId(response: Response, message: unknown): Response {
  const { params } = message as Message;
  const asks = showsForms(params?.capabilities);
  const isChat = !SESSION_PER_CALL.test(params?.clientInfo?.name as string);
  if (response.ok && (asks || isChat)) {
    const mark = asks ? (isChat ? ASKS : ASKS_ONLY) : "";
    response.headers.set(SESSION_HEADER, mark + crypto.randomUUID());
  }
  return response;
}
