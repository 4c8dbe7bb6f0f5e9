import { MaskError } from "./errors.ts";

/** Waits for `work` until the time is up or the client leaves, and then tells `stopped` why. */
export function inTime<Result>(
  name: string,
  timeoutMs: number,
  call: { signal?: AbortSignal },
  work: () => Promise<Result>,
  stopped?: (error: MaskError) => void,
): Promise<Result> {
  // workerd keeps these callbacks until a full collection, so they must let go of the result.
  let stop: ((error: MaskError) => void) | undefined;
  const cancel = (): void => stop?.(new MaskError("cancelled", { uncertain: true }));
  const timer = setTimeout(() => {
    stop?.(
      new MaskError("timeout", { detail: `${name} took over ${timeoutMs} ms.`, uncertain: true }),
    );
  }, timeoutMs);
  const release = (): void => {
    stop = undefined;
    clearTimeout(timer);
    call.signal?.removeEventListener("abort", cancel);
  };
  call.signal?.addEventListener("abort", cancel);
  return new Promise((resolve, reject) => {
    stop = (error) => {
      release();
      reject(error);
      stopped?.(error);
    };
    work().then(
      (result) => (release(), resolve(result)),
      (error: unknown) => (release(), reject(error as Error)),
    );
  });
}

/** The same, with a signal for work that can be stopped. It answers even if `work` ignores that. */
export function withDeadline<Result>(
  name: string,
  timeoutMs: number,
  call: { signal?: AbortSignal },
  work: (signal: AbortSignal) => Promise<Result>,
): Promise<Result> {
  const controller = new AbortController();
  return inTime(
    name,
    timeoutMs,
    call,
    () => work(controller.signal),
    (error) => controller.abort(error),
  );
}
