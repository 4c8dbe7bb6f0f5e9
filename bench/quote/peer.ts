import { checkedPrice, keyIsValid } from "./checks.ts";
import { fetchPrice, toolNames } from "./job.ts";
import type { Context, Env, Price } from "./job.ts";

// Set by the bundler, so that a bare peer's bundle holds no checks.
declare const CHECKS: boolean;
declare const TOOLS: number;

export const INFO = { name: "peer", version: "1.0.0" };
export const NAMES = toolNames(TOOLS);

type Result = { content: { type: "text"; text: string }[]; structuredContent: Price };

export function price(tool: string, symbol: string, context: Context): Promise<Price> {
  return CHECKS ? checkedPrice(tool, symbol, context) : fetchPrice(symbol, context);
}

export async function stockPrice(tool: string, symbol: string, context: Context): Promise<Result> {
  const data = await price(tool, symbol, context);
  return { content: [{ type: "text", text: JSON.stringify(data) }], structuredContent: data };
}

export function peer(handle: (request: Request, context: Context) => Promise<Response>): object {
  return {
    fetch(request: Request, env: Env): Response | Promise<Response> {
      if (CHECKS && !keyIsValid(request, env)) return new Response(null, { status: 401 });
      return handle(request, { env, tenant: request.headers.get("x-tenant-id") ?? "" });
    },
  };
}
