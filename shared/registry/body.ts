import type { MiddlewareHandler, TypedResponse } from "hono";
import type * as v from "valibot";
import { parseJson } from "../util/json.ts";
import { readText } from "../util/read-text.ts";
import { demand } from "./context.ts";
import type { RegistryContext } from "./context.ts";
import { valid } from "./problems.ts";
import { Refused } from "./records.ts";
import type { SCOPES } from "./records.ts";

const MAX_BODY = 512 * 1024;

export function parsed<Schema extends v.GenericSchema>(
  schema: Schema,
  text: string,
): v.InferOutput<Schema> {
  const value = parseJson(text);
  if (value === undefined) throw new Refused(400, "The request is not JSON.");
  return valid(schema, value);
}

/** Demands a right and then checks the body, whose type `hono/client` gets from here. No body counts as `{}`. */
export function body<Schema extends v.GenericSchema>(
  right: keyof typeof SCOPES,
  schema: Schema,
): MiddlewareHandler<
  { Bindings: RegistryContext },
  string,
  { in: { json: v.InferInput<Schema> }; out: { json: v.InferOutput<Schema> } }
> {
  return async ({ env: context, req }, next) => {
    demand(context, right);
    const text = await readText(req.raw, MAX_BODY);
    if (text === undefined) throw new Refused(400, `The request is over ${MAX_BODY} bytes.`);
    req.addValidatedData("json", parsed(schema, text || "{}") as object);
    await next();
  };
}

/** JSON that keeps its own type for `hono/client`. That of `c.json` loses every `unknown`. */
export function answer<Value>(value: Value): Response & TypedResponse<Value, 200, "json"> {
  return Response.json(value) as Response & TypedResponse<Value, 200, "json">;
}
