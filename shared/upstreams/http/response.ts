import type * as v from "valibot";
import type { Call, Effect } from "../../mask/types.ts";
import { exactParser } from "../../schema/exact-parser.ts";
import { isRecord } from "../../schema/json-schema.ts";
import { schemaParts } from "../../schema/schema-parts.ts";
import { valueOrThrow } from "../../schema/shape.ts";
import { MaskError } from "../../util/errors.ts";
import { parseJson } from "../../util/json.ts";
import { isJsonType } from "../../util/media-type.ts";
import { clearByText, redact, redactText } from "../../util/redact.ts";
import { notReadyError } from "../status.ts";
import { expectedOf, mismatch } from "./expected.ts";
import { failure } from "./failure.ts";
import { formatOf } from "./options.ts";
import type { Incoming, Reader, ReadOptions } from "./options.ts";
import { isEnvelope, refusal, usualVerdict } from "./verdict.ts";

type SuccessCheck = (body: unknown, named: string[], answer: Incoming, call: Call) => void;

export const MAX_ENVELOPE = 10_000;

/** Makes the function that turns an answer into the operation's result, or throws its error. */
export function bodyReader(name: string, effect: Effect, options: ReadOptions): Reader {
  const { response, readable, unauthorized } = options;
  const format = formatOf(response);
  const read = (format?.reader ?? (response === "text" ? textReader : jsonReader))(name, options);
  const awaitsResult = effect === "read" && response !== undefined;

  return (answer, call) => {
    const { status, headers, text } = answer;
    const succeeded = status >= 200 && status < 300;
    if (status < 500 && unauthorized?.(headers))
      throw failure(name, { ...answer, status: 401 }, readable, call, { uncertain: succeeded });
    if (!succeeded) throw failure(name, answer, readable, call, {}, format?.errorBody);
    const pending = awaitsResult && status === 202;
    if (pending && /^(|\{\s*\}|\[\s*\]|null)$/.test(text.trim()))
      throw notReadyError(name, headers);
    try {
      return read(answer, call);
    } catch (error) {
      if (error instanceof RangeError) throw unreadable(name, status, "JSON nested too deep");
      if (!(error instanceof MaskError) || error.kind !== "response") throw error;
      if (pending) throw notReadyError(name, headers);
      error.facts.uncertain = true;
      throw error;
    }
  };
}

/** Makes the function that throws if a 2xx body reports a failure. */
export function successCheck(
  name: string,
  { readable, failed, response }: ReadOptions,
): SuccessCheck {
  const readsItems = typeof response === "object";
  return (given, named, answer, call) => {
    // Some services wrap their refusal in a list.
    const body: unknown =
      Array.isArray(given) && given.length === 1 && !failed && !readsItems ? given[0] : given;
    if (!isRecord(body) || (body !== given && !isEnvelope(body))) return;
    const code = failed?.(body);
    const verdict = failed ? code && refusal(code) : usualVerdict(body, named);
    if (verdict)
      throw failure(name, answer, readable, call, verdict, formatOf(response)?.errorBody);
  };
}

export function textReader(name: string, options: ReadOptions): Reader {
  const requireSuccess = successCheck(name, options);
  return (answer, call) => {
    const { text, headers } = answer;
    if (text.length > MAX_ENVELOPE || !isJsonType(headers.get("content-type") ?? "")) return text;
    const body = parseJson(text);
    if (isRecord(body) && isEnvelope(body)) requireSuccess(body, [], answer, call);
    return text;
  };
}

/** Whether a part of a schema may give text that the body does not spell. */
function makesText(part: object): boolean {
  return "fallback" in part || ("default" in part && typeof part.default === "function");
}

function jsonReader(name: string, options: ReadOptions): Reader {
  const { response } = options;
  const requireSuccess = successCheck(name, options);
  const schema = response as v.GenericSchema | undefined;
  const parse = schema && exactParser(schema);
  const expected = expectedOf(schema ? [schema] : []);
  const parts = schemaParts(schema ?? []);
  // A transform could cut a secret in two, and the pipeline would find neither half.
  const transforms = parts.some((part) => part.kind === "transformation");
  const verbatim = !transforms && !parts.some(makesText);

  return (answer, call) => {
    const { status, text } = answer;
    const body = parseJson(text);
    if (body === undefined) {
      if (/^\s*</.test(text))
        throw unreadable(name, status, "a page in place of JSON, perhaps a login page");
      if (schema && text.trim()) throw unreadable(name, status, "a body that is not JSON");
    }
    requireSuccess(body, expected.fields, answer, call);
    if (!parse) return undefined;
    const wrong = mismatch(body, expected);
    if (wrong) throw unreadable(name, status, wrong);
    const checked = transforms
      ? parse(redact(body, call.secrets), redactText(text, call.secrets))
      : parse(body, text);
    // The mask gets none of this body, so the fields that it names may give the verdict after all.
    if (checked.problems) requireSuccess(body, [], answer, call);
    if (verbatim) clearByText(checked.value, text, call.secrets);
    return valueOrThrow(checked, "response", `The response of ${name}`);
  };
}

export function unreadable(name: string, status: number, what: string): MaskError {
  const detail = `${name}: HTTP ${status} with ${what}.`;
  return new MaskError("response", { detail, uncertain: true });
}
