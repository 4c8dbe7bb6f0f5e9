import type { Call } from "../mask/call.ts";
import { MaskError } from "../mask/errors.ts";

const cancelled = (): MaskError => new MaskError("cancelled", { uncertain: true });
const late = (name: string, timeoutMs: number): MaskError =>
  new MaskError("timeout", { detail: `${name} took over ${timeoutMs} ms.`, uncertain: true });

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
    const cancel = (): void => stop(cancelled());
    const timer = setTimeout(() => stop(late(name, timeoutMs)), timeoutMs);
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

/**
 * The same for work that always ends when its signal fires, and that takes no harm if it fires
 * afterwards. In workerd it costs half as much.
 */
export const withSignal: typeof withDeadline = (name, timeoutMs, call, work) => {
  const timeout = AbortSignal.timeout(timeoutMs);
  const signal = call.signal ? AbortSignal.any([call.signal, timeout]) : timeout;
  return work(signal).catch((error: unknown) => {
    if (!signal.aborted) throw error;
    throw timeout.aborted ? late(name, timeoutMs) : cancelled();
  });
};
