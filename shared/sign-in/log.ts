import { toMaskError } from "../util/errors.ts";

export function logEvent(event: string, fields: object): void {
  console.log(JSON.stringify({ event, ...fields }));
}

/** Logs a failure for the operator, and gives its cause. */
export function logFailure(error: unknown): string {
  const detail = toMaskError(error).facts.detail ?? String(error);
  logEvent("sign_in_failed", { detail });
  return detail;
}
