import { fieldPaths } from "../compose/fields/field-paths.ts";
import { schemasAt, splitPath } from "../schema/field-path.ts";
import type { JsonSchema } from "../schema/json-schema.ts";
import { formsOf } from "../schema/walk.ts";
import type { Contract } from "./records.ts";

export interface Field {
  /** An argument's name, or a field's dotted path. */
  path: string;
  type: string;
  schema: JsonSchema;
  required?: boolean;
}

export function typeOf(schema: JsonSchema, root: JsonSchema): string {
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
