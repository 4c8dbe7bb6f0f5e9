import type { Call } from "../../mask/types.ts";
import { indexedPath, valueAt } from "../../schema/field-path.ts";
import type { ErrorFacts, MaskError } from "../../util/errors.ts";
import { parseJson } from "../../util/json.ts";
import { excerpt } from "../../util/redact.ts";
import { statusError } from "../status.ts";
import type { Incoming, Limits } from "./options.ts";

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
  parse = parseJson,
): MaskError {
  const { status, text } = answer;
  // What a server says about our credentials or its own faults is no help to the model.
  const reason =
    status < 500 && status !== 401 ? readableText(text, readable, call, parse) : undefined;
  return statusError(answer, {
    ...facts,
    reason,
    detail: `${name}: HTTP ${status} ${excerpt(text, call.secrets, MAX_REASON)}`,
  });
}

function readableText(
  text: string,
  readable: Limits["readable"],
  call: Call,
  parse: typeof parseJson,
): string | undefined {
  if (!readable || text.length > MAX_ERROR_BODY) return undefined;
  const body = parse(text);
  // An empty path would be the whole body.
  const paths = [readable]
    .flat()
    .map(indexedPath)
    .filter((path) => path.length > 0);
  const found = paths.flatMap((path) => {
    const value = valueAt(body, path);
    const shown = typeof value === "string" ? value : JSON.stringify(value ?? "");
    return /^(""|\[(null,?)*\]|\{\}|)$/.test(shown) ? [] : shown;
  });
  return excerpt(found.join("; "), call.secrets, MAX_REASON) || undefined;
}
