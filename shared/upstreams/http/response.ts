import type * as v from "valibot";
import type { Call } from "../../mask/call.ts";
import { MaskError } from "../../mask/errors.ts";
import { isRecord } from "../../mask/json-schema.ts";
import { schemaParts } from "../../mask/schema-parts.ts";
import { check, trusted } from "../../mask/shape.ts";
import type { Checked } from "../../mask/shape.ts";
import { holdsRounded, mayRound, parseExact, parseJson } from "../../mask/json.ts";
import { failure } from "./failure.ts";
import type { Limits, OperationOptions } from "./options.ts";
import type { Incoming } from "./send.ts";

const saysFailed: NonNullable<Limits["failed"]> = ({ ok, success, error }) =>
  (ok === false || success === false) && (typeof error === "string" ? error || true : true);

/** Makes the function that turns an answer into the operation's result, or throws its error. */
export function bodyReader(
  name: string,
  options: Limits & Pick<OperationOptions, "response">,
): (answer: Incoming, call: Call) => unknown {
  const { response, readable, failed = saysFailed } = options;
  const schema = response === "text" ? undefined : response;
  const parse = schema && exactParser(schema);

  return (answer, call) => {
    const { status, text } = answer;
    if (status < 200 || status > 299) throw failure(name, answer, readable, call);
    if (response === "text") return text;
    const unreadable = (what: string): MaskError =>
      new MaskError("response", {
        detail: `${name}: HTTP ${status} with ${what}.`,
        uncertain: true,
      });

    const body = parseJson(text);
    if (body === undefined) {
      if (/^\s*</.test(text)) throw unreadable("a page in place of JSON, perhaps a login page");
      if (schema && text.trim()) throw unreadable("a body that is not JSON");
    }
    const code = isRecord(body) && failed(body);
    if (code) throw failure(name, answer, readable, call, code === true ? undefined : code);
    if (!parse) return undefined;
    try {
      return trusted(parse(body, text), "response", `The response of ${name}`);
    } catch (error) {
      if (error instanceof RangeError) throw unreadable("JSON that is nested too deep");
      if (error instanceof MaskError) error.facts.uncertain = true;
      throw error;
    }
  };
}

/** Checks a body so that no integer in the result is rounded, and parses twice only on a hit. */
function exactParser(schema: v.GenericSchema): (body: unknown, text: string) => Checked {
  // A transform or a fallback could hide a rounded number from the check on the result.
  const hides = schemaParts(schema).some(
    (part) => part.kind === "transformation" || "fallback" in part,
  );
  const empty = schema.type === "array" ? [] : "entries" in schema ? {} : undefined;
  return (body, text) => {
    const first = check(schema, body === undefined ? empty : body);
    const doubtful =
      hides || first.problems ? mayRound(text) && holdsRounded(body) : holdsRounded(first.value);
    if (!doubtful) return first;
    const exact = check(schema, parseExact(text));
    if (!exact.problems || first.problems) return exact;
    const message =
      "an integer beyond 2^53 arrives as a string of its digits, so accept a string here";
    return { problems: exact.problems.map(({ path }) => ({ path, message })) };
  };
}
