import { isList } from "../../schema/field-path.ts";
import { isRecord } from "../../schema/json-schema.ts";
import type { JsonSchema } from "../../schema/json-schema.ts";
import { branches } from "../../schema/walk.ts";

// A list may hold lists of its own kind.
const MAX_LISTS = 4;

/** Changes each object in a value, which may be a list of them. All else stays as it is. */
export function mapObjects(
  value: unknown,
  change: (object: Record<string, unknown>) => unknown,
): unknown {
  if (Array.isArray(value)) return value.map((item) => mapObjects(item, change));
  return isRecord(value) ? change(value) : value;
}

/** The schema of what `mapObjects` makes. It keeps no rule that a changed object could break. */
export function mapForms(
  schema: JsonSchema,
  root: JsonSchema,
  change: (object: JsonSchema) => Pick<JsonSchema, "properties" | "required">,
  lists = 0,
): JsonSchema {
  const options = branches(schema, root).map((form): JsonSchema => {
    const { type, properties, items, prefixItems } = form;
    const isObject = properties !== undefined || [type ?? "object"].flat().includes("object");
    if (!isObject && !isList(form)) return form;
    const known = isRecord(items) && !prefixItems && lists < MAX_LISTS;
    return {
      ...(type && { type }),
      ...(isObject && change(form)),
      ...(known && { items: mapForms(items, root, change, lists + 1) }),
    };
  });
  const { description, $defs, definitions } = schema;
  return {
    ...(options.length === 1 ? options[0] : { anyOf: options }),
    ...(description && { description }),
    ...(schema === root && { type: "object" }),
    ...($defs && { $defs }),
    ...(definitions !== undefined && { definitions }),
  };
}
