import type { Call } from "../../mask/call.ts";
import { MaskError } from "../../mask/errors.ts";
import type { ErrorFacts } from "../../mask/errors.ts";
import { parseJson } from "../../mask/json.ts";
import { excerpt } from "../../mask/redact.ts";
import type { Limits } from "./options.ts";
import { retryAfterSeconds } from "./send.ts";
import type { Incoming } from "./send.ts";

const MAX_REASON = 500;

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

/** The error for a status outside 2xx or, with `code`, for a failure inside a 2xx body. */
export function failure(
  name: string,
  answer: Incoming,
  readable: Limits["readable"],
  call: Call,
  code?: string,
): MaskError {
  const { status, text } = answer;
  // What a server says about our credentials or its own faults is no help to the model.
  const reason = status < 500 && status !== 401 ? readableText(text, readable, call) : undefined;
  return statusError(status, {
    code,
    reason,
    retryAfterSeconds: retryAfterSeconds(answer.headers),
    uncertain: answer.repeated || status >= 500,
    detail: `${name}: HTTP ${status} ${excerpt(text, call.secrets, MAX_REASON)}`,
  });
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

function readableText(text: string, readable: Limits["readable"], call: Call): string | undefined {
  if (!readable) return undefined;
  const body = parseJson(text);
  const found = [readable].flat().flatMap((path) => {
    const value = path
      .split(".")
      .reduce((node, key) => (node as Record<string, unknown> | undefined)?.[key], body);
    const shown = typeof value === "string" ? value : JSON.stringify(value ?? "");
    return /^(""|\[\]|\{\}|)$/.test(shown) ? [] : shown;
  });
  return excerpt(found.join("; "), call.secrets, MAX_REASON) || undefined;
}
