import { MaskError } from "../mask/errors.ts";
import type { ErrorFacts } from "../mask/errors.ts";

export function statusPrompt(status: number, retryAfter?: number): string {
  const when = retryAfter === undefined ? "later" : `in ${retryAfter} s`;
  if (status === 401 || status === 403)
    return "The service denied access. Do not retry; tell the user.";
  if (status === 404 || status === 410)
    return "Not found. Check the names and ids that you passed.";
  if (status === 409) return "This conflicts with the current state. Read it again, then decide.";
  if (status === 429) return `The service is limiting requests. Try again ${when}.`;
  if (status >= 500 || status === 408) return `The service is having trouble. Try again ${when}.`;
  return "The service refused the request. Check the arguments before you try again.";
}

export function statusError(status: number, facts: ErrorFacts): MaskError {
  const inBody = status < 300;
  const prompt = statusPrompt(status, facts.retryAfterSeconds);
  return new MaskError(
    inBody ? "rejected" : "status",
    { status: inBody ? undefined : status, ...facts },
    facts.reason ? `${prompt} It said: ${facts.reason}` : prompt,
  );
}
