import { checkedPrice, keyIsValid } from "../checks.ts";
import type { Env } from "../job.ts";
import { NAMES } from "../peer.ts";

const UTF_8 = new TextDecoder("UTF-8", { fatal: true });

/**
 * The least that a real client's call can cost: `floor+checks` in a JSON-RPC envelope. As toolmask
 * does, it refuses bytes that are not UTF-8, and stops when the client hangs up. It validates nothing.
 */
export default {
  async fetch(request: Request, env: Env): Promise<Response> {
    if (!keyIsValid(request, env)) return new Response(null, { status: 401 });
    const { id, method, params } = JSON.parse(UTF_8.decode(await request.bytes()));
    const reply = (result: object): Response => Response.json({ jsonrpc: "2.0", id, result });
    if (method !== "tools/call") return reply({ tools: NAMES.map((name) => ({ name })) });
    const context = { env, tenant: request.headers.get("x-tenant-id") ?? "" };
    const data = await checkedPrice(params.name, params.arguments.symbol, context, request.signal);
    const content = [{ type: "text", text: JSON.stringify(data) }];
    return reply({ content, structuredContent: data });
  },
};
