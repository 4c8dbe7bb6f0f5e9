import type { JsonSchema } from "../../../shared/tooling.ts";
import { snake } from "../text.ts";
import type { Graphql } from "./graphql.ts";
import { inferSchema } from "./infer-schema.ts";
import { fieldsOf, FILE } from "./read-command.ts";
import type { Body } from "./read-command.ts";
import { isPaging, settingKind } from "./values.ts";

const BINARY = { type: "string", format: "binary" } as const;

/** The schema of a value in a query or a form, where all is text. */
function textSchema(name: string, value: unknown): JsonSchema {
  if (value === FILE) return BINARY;
  if (Array.isArray(value)) return { type: "array", items: textSchema(name, value[0]) };
  if (isPaging(name, value) && /^\d{1,6}$/.test(value as string)) return { type: "integer" };
  if (
    /(time|start|end|since|until|from|to|after|before|_at|period\d)$/.test(snake(name)) &&
    /^1\d{9}(\.\d+)?$/.test(value as string)
  )
    return { type: "number", format: "unix-time" };
  return inferSchema(value);
}

/** The schema of a parameter or of a member of the body. */
export function argumentSchema(name: string, value: unknown, isText: boolean): JsonSchema {
  const kind = settingKind(name, value);
  if (kind === "fixed") return { const: value };
  if (kind !== "default") return isText ? textSchema(name, value) : inferSchema(value, name, true);
  const isFlag = typeof value === "boolean" || (isText && /^(true|false)$/.test(value as string));
  return isFlag
    ? { type: "boolean", default: String(value) === "true" }
    : { type: "string", default: value };
}

export function bodySchema(body: Body): JsonSchema {
  const fields = Object.entries(fieldsOf(body));
  if (body.value === FILE) return BINARY;
  if (fields.length === 0) return inferSchema(body.value, "", true);
  const isText = !/json/i.test(body.type);
  return {
    type: "object",
    properties: Object.fromEntries(
      fields.map(([name, value]) => [name, argumentSchema(name, value, isText)]),
    ),
    required: fields.flatMap(([name, value]) =>
      value === null || isPaging(name, value) ? [] : name,
    ),
  };
}

export function graphqlSchema({ query, variables }: Graphql): JsonSchema {
  const has = Object.keys(variables.properties!).length > 0;
  // The variables come first, so that one named `query` keeps its name.
  const properties = {
    ...(has && { variables: { ...variables, "x-toolmask-arguments": true } }),
    query: { const: query },
  };
  return { type: "object", properties, required: Object.keys(properties) };
}
