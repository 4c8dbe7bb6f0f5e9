import { SESSION_HEADER } from "../policy/conversation.ts";

interface Message {
  method?: unknown;
  params?: { clientInfo?: { name?: unknown } };
}

// These open a session for each call, so a session would lose their saved values at once. LangChain
// in Python has the Python SDK's default name, "mcp".
const SESSION_PER_CALL = /^(mcp$|claude-ai|anthropic\/|openai-mcp)|langchain/i;

/** Answers `initialize` with a session id. Nothing is stored: the id only tells chats apart. */
export function withSessionId(response: Response, message: unknown): Response {
  const { method, params } = (message ?? {}) as Message;
  const starts = method === "initialize" && response.ok;
  if (starts && !SESSION_PER_CALL.test(params?.clientInfo?.name as string))
    response.headers.set(SESSION_HEADER, crypto.randomUUID());
  return response;
}
