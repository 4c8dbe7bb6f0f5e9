import type { JsonSchema } from "./json-schema.ts";

/** A copy of one schema, with the keywords of older drafts and of OpenAPI 3.0 as 2020-12 has them. */
export function modern(given: JsonSchema): JsonSchema {
  const { nullable, additionalItems, ...rest } = given;
  const schema: JsonSchema = rest;
  if (Array.isArray(schema.items)) {
    schema.prefixItems = schema.items;
    if (additionalItems === undefined) delete schema.items;
    else schema.items = additionalItems as JsonSchema;
  }
  if (nullable === true && typeof schema.type === "string" && schema.type !== "null") {
    schema.type = [schema.type, "null"];
  }
  if (!Array.isArray(schema.required)) delete schema.required;
  for (const [flag, limit] of [
    ["exclusiveMinimum", "minimum"],
    ["exclusiveMaximum", "maximum"],
  ] as const) {
    if (typeof schema[flag] !== "boolean") continue;
    if (schema[flag] && limit in schema) {
      schema[flag] = schema[limit];
      delete schema[limit];
    } else delete schema[flag];
  }
  return schema;
}
