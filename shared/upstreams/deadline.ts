import type { Call } from "../mask/call.ts";
import { MaskError } from "../mask/errors.ts";

/**
 * Runs `work` until the time is up or the client leaves. It answers then even if `work` ignores
 * the signal.
 */
export function withDeadline<Result>(
  name: string,
  timeoutMs: number,
  call: Pick<Call, "signal">,
  work: (signal: AbortSignal) => Promise<Result>,
): Promise<Result> {
  return new Promise((resolve, reject) => {
    const controller = new AbortController();
    const stop = (error: MaskError): void => {
      release();
      reject(error);
      controller.abort(error);
    };
    const cancel = (): void => stop(new MaskError("cancelled", { uncertain: true }));
    const timer = setTimeout(() => {
      stop(
        new MaskError("timeout", { detail: `${name} took over ${timeoutMs} ms.`, uncertain: true }),
      );
    }, timeoutMs);
    const release = (): void => {
      clearTimeout(timer);
      call.signal?.removeEventListener("abort", cancel);
    };
    call.signal?.addEventListener("abort", cancel);
    work(controller.signal).then(
      (result) => (release(), resolve(result)),
      (error: unknown) => (release(), reject(error as Error)),
    );
  });
}
