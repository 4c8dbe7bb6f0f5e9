import { retry } from "./retry.ts";

function waitMs(error: unknown, backoffMs: number): number | undefined {
  const { retryable, overloaded } = error as { retryable?: boolean; overloaded?: boolean };
  return retryable && !overloaded ? backoffMs : undefined;
}

/** Repeats a request to a Durable Object that was restarting. A stub that has failed stays broken, so `send` must take a new one. */
export function retryObject<Result>(
  send: () => Promise<Result>,
  signal: AbortSignal,
): Promise<Result> {
  return retry(send, { retries: 3, backoffMs: 100, signal, waitMs });
}
