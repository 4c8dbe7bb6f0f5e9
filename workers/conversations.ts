// Hosts the Durable Object that the other Workers bind as CONVERSATIONS. It serves nothing itself.
export { ConversationObject } from "toolmask/state";

export default {
  fetch: (): Response => new Response("Not found", { status: 404 }),
};
