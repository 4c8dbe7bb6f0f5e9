import type { Contract } from "../shared/registry/records.ts";
import { joinPath, membersOf } from "../shared/schema/field-path.ts";
import type { JsonSchema } from "../shared/schema/json-schema.ts";
import { formsOf } from "../shared/schema/walk.ts";
import { parseJson } from "../shared/util/json.ts";

// Deeper fields go with their parent, which also ends a recursive schema.
const MAX_DEPTH = 3;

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
  const inside = (schema: JsonSchema, path: string[]): Field[] => {
    const members = membersOf(schema, root);
    if (members.size > 0 && path.length < MAX_DEPTH)
      return [...members].flatMap(([name, member]) => inside(member, [...path, name]));
    return path.length > 0 ? [{ path: joinPath(path), schema, type: typeOf(schema, root) }] : [];
  };
  return inside(root, []);
}

/** What a person typed for an argument: as it stands for text, and otherwise JSON. */
export function typedValue(text: string, { type }: Field): unknown {
  const value = /^string( or null)?$/.test(type) ? undefined : parseJson(text);
  return value === undefined ? text : value;
}

export const asTyped = (value: unknown): string =>
  typeof value === "string" ? value : (JSON.stringify(value) ?? "");
