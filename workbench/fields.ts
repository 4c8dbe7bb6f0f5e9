import { fieldPaths } from "../shared/compose/fields/field-paths.ts";
import type { Contract } from "../shared/registry/records.ts";
import { schemasAt, splitPath } from "../shared/schema/field-path.ts";
import type { JsonSchema } from "../shared/schema/json-schema.ts";
import { formsOf } from "../shared/schema/walk.ts";
import { parseJson } from "../shared/util/json.ts";

export interface Field {
  /** An argument's name, or a field's dotted path. */
  path: string;
  type: string;
  schema: JsonSchema;
  required?: boolean;
}

function typeOf(schema: JsonSchema, root: JsonSchema): string {
  const types = formsOf(schema, root).flatMap(({ type }) => type ?? []);
  return [...new Set(types)].join(" or ") || "any";
}

export function argumentsIn({ inputSchema }: { inputSchema: object }): Field[] {
  const root = inputSchema as JsonSchema;
  return Object.entries(root.properties ?? {}).map(([path, schema]) => ({
    path,
    schema,
    type: typeOf(schema, root),
    required: root.required?.includes(path),
  }));
}

/** The output's innermost fields. Paths pass through lists. */
export function fieldsIn({ output }: Pick<Contract, "output">): Field[] {
  const root = (output ?? {}) as JsonSchema;
  return fieldPaths(root).map((path) => {
    // Each form of a union may have its own schema for the field.
    const schema = { anyOf: schemasAt(root, splitPath(path)).map((found) => found.schema) };
    return { path, schema, type: typeOf(schema, root) };
  });
}

/** What a person typed for an argument: as it stands for text, and otherwise JSON. */
export function typedValue(text: string, { type }: Field): unknown {
  const value = /^string( or null)?$/.test(type) ? undefined : parseJson(text);
  return value === undefined ? text : value;
}

export const asTyped = (value: unknown): string =>
  typeof value === "string" ? value : (JSON.stringify(value) ?? "");
