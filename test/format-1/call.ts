import { serve } from "toolmask";
import { conversations } from "toolmask/state";
import { choose, readTicket, recall, reply, send } from "./masks.ts";

const worker = serve({
  masks: [choose, recall, send, readTicket, reply],
  state: conversations(),
  audit: () => {},
});

/** Calls a tool as a host, in one tenant's conversation. With a `threadId`, the id is an editor's. */
export async function call(name: string, env: object, threadId?: string): Promise<any> {
  const headers = {
    authorization: "Bearer key",
    accept: "application/json, text/event-stream",
    "content-type": "application/json",
    "mcp-protocol-version": "2025-11-25",
    "x-tenant-id": "acme",
    "x-conversation-id": "c1",
    ...(threadId && { "x-conversation-shared": "true" }),
  };
  const body = JSON.stringify({
    jsonrpc: "2.0",
    id: 1,
    method: "tools/call",
    params: { name, arguments: {}, _meta: { threadId } },
  });
  const response = await worker.fetch(
    new Request("http://127.0.0.1/mcp", { method: "POST", headers, body }),
    env,
  );
  // The answer is the last line, whether it comes as JSON or as a stream of events.
  const last = (await response.text()).trim().split("\n").at(-1)!;
  return JSON.parse(last.replace(/^data: /, ""));
}
