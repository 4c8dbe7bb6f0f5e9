import { effectTraits } from "../mask/operation.ts";
import type { Call, Effect, Operation } from "../mask/types.ts";
import { withDeadline } from "../util/deadline.ts";
import { MaskError } from "../util/errors.ts";

export function ownOperation<Input, Output>(
  name: string,
  effect: Effect,
  invoke: (input: Input, call: Call) => Promise<Output>,
): Operation<Input, Output> {
  const traits = effectTraits(effect, { idempotent: true, destructive: false });
  const bare = { labels: [], system: {}, needs: [], reportsProgress: true };
  return { kind: "operation", name, upstream: "run", ...traits, ...bare, invoke };
}

export function pause(ms: number, call: Call): Promise<void> {
  if (call.signal?.aborted) throw new MaskError("cancelled");
  return withDeadline("wait", ms + 60_000, call, (signal) => {
    return new Promise((resolve) => {
      const timer = setTimeout(resolve, ms);
      signal.addEventListener("abort", () => clearTimeout(timer));
    });
  });
}

/** Waits for so many milliseconds. A long run sleeps, and uses no Worker meanwhile. */
export const wait: Operation<number, void> = /* @__PURE__ */ ownOperation("wait", "read", pause);

/** Puts a question to a long run's owner. No answer, as in any other call, gives `undefined`. */
export const ask: Operation<string, string | undefined> = /* @__PURE__ */ ownOperation(
  "ask",
  "read",
  async () => undefined,
);
