import type * as v from "valibot";
import { check, problemText } from "../schema/shape.ts";
import { parseJson } from "../util/json.ts";
import { readText } from "../util/read-text.ts";
import { Refused } from "./records.ts";

const MAX_BODY = 512 * 1024;

export function valid<Schema extends v.GenericSchema>(
  schema: Schema,
  value: unknown,
): v.InferOutput<Schema> {
  const checked = check(schema, value);
  if (!checked.problems) return checked.value;
  throw new Refused(400, checked.problems.slice(0, 10).map(problemText).join("; "));
}

export function parsed<Schema extends v.GenericSchema>(
  schema: Schema,
  text: string,
): v.InferOutput<Schema> {
  const value = parseJson(text);
  if (value === undefined) throw new Refused(400, "The request is not JSON.");
  return valid(schema, value);
}

export async function body<Schema extends v.GenericSchema>(
  request: Request,
  schema: Schema,
): Promise<v.InferOutput<Schema>> {
  const text = await readText(request, MAX_BODY);
  if (text === undefined) throw new Refused(400, `The request is over ${MAX_BODY} bytes.`);
  return parsed(schema, text);
}
