import { isRecord, jsonType } from "../../shared/tooling.ts";
import type { JsonSchema } from "../../shared/tooling.ts";
import { Refusal, target } from "./openapi.ts";
import type { Description } from "./openapi.ts";

const MAX_FORMS = 300;
const MAX_STEPS = 20_000;
const TYPES = new Set(["string", "integer", "number", "boolean", "array", "object"]);

/** A schema of one type or of any, with no reference or combination at its top. */
export type Form = JsonSchema & { type?: string };

/** The forms that a value may take, other than null. Only the schema's top is resolved. */
export function forms(api: Description, schema: unknown): Form[] {
  let steps = 0;
  const spread = (node: unknown, refs: string[]): JsonSchema[] => {
    if (++steps > MAX_STEPS || refs.length > 64) {
      throw new Refusal("a schema of it combines too many others.");
    }
    if (!isRecord(node)) return [{}];
    const { $ref, anyOf, oneOf, allOf, ...own } = node as JsonSchema;
    if (!Array.isArray(own.required)) delete own.required;
    const groups = [anyOf, oneOf, ...(allOf ?? []).map((part) => [part])]
      .filter((options) => options?.length)
      .map((options) => options!.flatMap((option) => spread(option, refs)));
    if (typeof $ref === "string" && !refs.includes($ref)) {
      groups.push(spread(target(api, $ref), [...refs, $ref]));
    }
    return groups.reduce(
      (left, right) => {
        const share = right.slice(0, Math.ceil(MAX_FORMS / left.length));
        return left.flatMap((a) => share.map((b) => merge(a, b))).slice(0, MAX_FORMS);
      },
      [own],
    );
  };
  return spread(schema, []).flatMap(typed);
}

/** Whether null is among a schema's values, in the words of any OpenAPI version. */
export function takesNull(api: Description, node: unknown, seen = new Set<unknown>()): boolean {
  if (!isRecord(node) || seen.has(node)) return false;
  seen.add(node);
  const schema = node as JsonSchema;
  const { $ref, anyOf = [], oneOf = [], allOf = [], type } = schema;
  if (schema.nullable === true || schema["x-nullable"] === true) return true;
  if (type !== undefined) return [type].flat().includes("null");
  if (schema.const === null || (Array.isArray(schema.enum) && schema.enum.includes(null)))
    return true;
  const parts = [...anyOf, ...oneOf, ...allOf, typeof $ref === "string" && target(api, $ref)];
  return parts.some((part) => takesNull(api, part, seen));
}

function merge(a: JsonSchema, b: JsonSchema): JsonSchema {
  const merged = { ...b, ...a, required: [...(a.required ?? []), ...(b.required ?? [])] };
  if (a.properties && b.properties) merged.properties = join([a, b], "allOf");
  if (a.type === "null" || b.type === "null") merged.type = "null";
  return merged;
}

function join(schemas: JsonSchema[], how: "allOf" | "anyOf"): Record<string, JsonSchema> {
  const all = schemas.flatMap((schema) => Object.entries(schema.properties ?? {}));
  const joined = [...Map.groupBy(all, ([name]) => name)].map(([name, found]) => {
    const parts = [...new Set(found.map(([, part]) => part))];
    return [name, parts.length === 1 ? parts[0]! : { [how]: parts }] as const;
  });
  return Object.fromEntries(joined);
}

/** The properties of all the forms together. */
export function properties(found: Form[]): Map<string, JsonSchema> {
  return new Map(Object.entries(join(found, "anyOf")));
}

function typed(schema: JsonSchema): Form[] {
  const listed = "const" in schema ? [schema.const] : schema.enum;
  const values = Array.isArray(listed) ? listed.filter((value) => value !== null) : [];
  const implied = schema.properties ? "object" : schema.items ? "array" : undefined;
  const types = [schema.type ?? implied ?? (values.length ? jsonType(values[0]) : undefined)];
  return types
    .flat()
    .filter((type) => type !== "null")
    .map((type) => {
      // YAML reads the unquoted values of a string's enum as numbers or booleans.
      const fitting =
        type === "string"
          ? values.filter((value) => typeof value !== "object").map(String)
          : values.filter((value) => typeof value === (type === "integer" ? "number" : type));
      return {
        ...schema,
        type: TYPES.has(type!) ? type : undefined,
        enum: fitting.length > 0 && type !== "object" ? fitting : undefined,
      };
    });
}

export const isScalar = ({ type }: Form): boolean =>
  type !== undefined && type !== "array" && type !== "object";

export const isFile = (form: Form): boolean =>
  form.format === "binary" || form.contentEncoding === "binary";

export const scalarCode = ({ type }: Form): string =>
  type === "string" ? "v.string()" : type === "boolean" ? "v.boolean()" : "v.number()";
