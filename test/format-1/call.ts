import { serve } from "toolmask";
import { conversations } from "toolmask/state";
import { choose, recall, send } from "./masks.ts";

const worker = serve({ masks: [choose, recall, send], state: conversations(), audit: () => {} });

/** Calls a tool as a host, in one tenant's conversation. */
export async function call(name: string, env: object): Promise<any> {
  const headers = {
    authorization: "Bearer key",
    accept: "application/json, text/event-stream",
    "content-type": "application/json",
    "mcp-protocol-version": "2025-11-25",
    "x-tenant-id": "acme",
    "x-conversation-id": "c1",
  };
  const body = JSON.stringify({
    jsonrpc: "2.0",
    id: 1,
    method: "tools/call",
    params: { name, arguments: {} },
  });
  const response = await worker.fetch(
    new Request("http://127.0.0.1/mcp", { method: "POST", headers, body }),
    env,
  );
  // The answer is the last line, whether it comes as JSON or as a stream of events.
  const last = (await response.text()).trim().split("\n").at(-1)!;
  return JSON.parse(last.replace(/^data: /, ""));
}
