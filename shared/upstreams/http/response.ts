import type { Call } from "../../mask/call.ts";
import { MaskError } from "../../mask/errors.ts";
import { isRecord } from "../../schema/json-schema.ts";
import { exactParser } from "../../schema/exact-parser.ts";
import { trusted } from "../../schema/shape.ts";
import { parseJson } from "../../util/json.ts";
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
    if (code) throw failure(name, answer, readable, call, code === true ? {} : { code });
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
