import { serve } from "toolmask";
import { conversations } from "toolmask/state";
import { masks } from "./masks.ts";

export { ConversationObject } from "toolmask/state";

const served = serve({ masks, state: conversations() });

// The suite can send no headers of its own, so this does what a host would.
export default {
  fetch(request: Request, env: { HOST_KEY: string }, context: unknown) {
    const headers = new Headers(request.headers);
    headers.set("authorization", `Bearer ${env.HOST_KEY}`);
    headers.set("x-conversation-id", "conformance-suite");
    return served.fetch(new Request(request, { headers }), env, context);
  },
};
