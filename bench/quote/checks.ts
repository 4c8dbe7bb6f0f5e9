import { fetchPrice } from "./job.ts";
import type { Context, Env, Price } from "./job.ts";

const TIMEOUT_MS = 10_000;
const MAX_BYTES = 8 * 1024 * 1024;

export function keyIsValid(request: Request, env: Env): boolean {
  const encoder = new TextEncoder();
  const given = encoder.encode(request.headers.get("authorization") ?? "");
  const wanted = encoder.encode(`Bearer ${env.API_KEY}`);
  const subtle = crypto.subtle as SubtleCrypto & {
    timingSafeEqual: (a: Uint8Array, b: Uint8Array) => boolean;
  };
  return given.length === wanted.length && subtle.timingSafeEqual(given, wanted);
}

async function readCapped(response: Response): Promise<{ quote: Price }> {
  const decoder = new TextDecoder();
  let text = "";
  let size = 0;
  for await (const chunk of response.body!) {
    size += chunk.length;
    if (size > MAX_BYTES) throw new Error("The upstream's answer is too large.");
    text += decoder.decode(chunk, { stream: true });
  }
  return JSON.parse(text + decoder.decode());
}

/** The job with a timeout, a size cap and a log line. With `hangUp`, it also stops when that does. */
export async function checkedPrice(
  tool: string,
  symbol: string,
  context: Context,
  hangUp?: AbortSignal,
): Promise<Price> {
  const began = Date.now();
  let outcome = "error";
  try {
    const timeout = AbortSignal.timeout(TIMEOUT_MS);
    const signal = hangUp ? AbortSignal.any([timeout, hangUp]) : timeout;
    const price = await fetchPrice(symbol, context, signal, readCapped);
    outcome = "ok";
    return price;
  } finally {
    const { tenant } = context;
    console.log(JSON.stringify({ event: "call", tool, tenant, outcome, ms: Date.now() - began }));
  }
}
