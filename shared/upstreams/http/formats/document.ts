import type * as v from "valibot";
import type { Call } from "../../../mask/types.ts";
import { check, valueOrThrow } from "../../../schema/shape.ts";
import { isRecord } from "../../../schema/json-schema.ts";
import { parseJson } from "../../../util/json.ts";
import { redact } from "../../../util/redact.ts";
import type { Reader, ReadOptions } from "../options.ts";
import { MAX_ENVELOPE, successCheck, unreadable } from "../response.ts";

/** Thrown by a parser. Its message completes "HTTP 200 with". */
export class Unreadable extends Error {}

const HTML = /<(!doctype\s+html|html|head|body|script|meta|form|title)[\s>]/iy;
const PROLOG = /\s*(?:<\?[^>]*>|<!--[^]*?-->)?\s*/y;

/** Whether text starts as a web page does. Many servers call their CSV and XML text/html too. */
export function isPage(text: string): boolean {
  const start = text.slice(0, 4096).replace(/^\xEF\xBB\xBF/, "");
  HTML.lastIndex = PROLOG.lastIndex = 0;
  while (PROLOG.exec(start)![0]) HTML.lastIndex = PROLOG.lastIndex;
  return HTML.test(start);
}

/** Makes a reader that runs `read`, unless the service has sent a JSON refusal in place of the data. */
export function refusing<Result>(
  name: string,
  options: ReadOptions,
  read: Reader<Result>,
): Reader<Result> {
  const requireSuccess = successCheck(name, options);
  return (answer, call) => {
    try {
      return read(answer, call);
    } catch (error) {
      if (!(error instanceof Unreadable)) throw error;
      const body = answer.text.length <= MAX_ENVELOPE && parseJson(answer.text);
      if (isRecord(body)) requireSuccess(body, [], answer, call);
      throw unreadable(name, answer.status, error.message);
    }
  };
}

/** Redacts first, since a transform could cut a secret in two. */
export function checked<Schema extends v.GenericSchema>(
  name: string,
  schema: Schema,
  data: unknown,
  call: Call,
): v.InferOutput<Schema> {
  const result = check(schema, redact(data, call.secrets));
  return valueOrThrow(result, "response", `The response of ${name}`);
}
