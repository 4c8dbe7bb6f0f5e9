import type { Call } from "../../mask/types.ts";
import type { ErrorFacts, MaskError } from "../../util/errors.ts";
import { parseJson } from "../../util/json.ts";
import { excerpt } from "../../util/redact.ts";
import { statusError } from "../status.ts";
import type { Limits } from "./options.ts";
import type { Incoming } from "./send.ts";

const MAX_REASON = 500;
// Too short to pass the limits of `parseJson`, whose error would hide the status.
const MAX_ERROR_BODY = 400_000;

/** The error for a status outside 2xx or for a failure inside a 2xx body. */
export function failure(
  name: string,
  answer: Incoming,
  readable: Limits["readable"],
  call: Call,
  facts: Pick<ErrorFacts, "code" | "uncertain"> = {},
): MaskError {
  const { status, text } = answer;
  // What a server says about our credentials or its own faults is no help to the model.
  const reason = status < 500 && status !== 401 ? readableText(text, readable, call) : undefined;
  return statusError(answer, {
    ...facts,
    reason,
    detail: `${name}: HTTP ${status} ${excerpt(text, call.secrets, MAX_REASON)}`,
  });
}

function readableText(text: string, readable: Limits["readable"], call: Call): string | undefined {
  if (!readable || text.length > MAX_ERROR_BODY) return undefined;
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
