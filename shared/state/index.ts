export { ConversationObject } from "./conversation-object.ts";
export { conversations } from "./conversations.ts";

export type { ConversationOptions } from "./conversations.ts";
