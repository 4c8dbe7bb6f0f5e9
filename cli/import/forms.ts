import { alternatives, isRecord, jsonType, reach, spread } from "../../shared/tooling.ts";
import type { JsonSchema } from "../../shared/tooling.ts";
import { Refusal, target } from "./openapi.ts";
import type { Description } from "./openapi.ts";

const MAX_FORMS = 300;
const MAX_STEPS = 20_000;
const MAX_REFS = 64;
const TOO_MANY = "a schema of it combines too many others.";
const TYPES = new Set(["string", "integer", "number", "boolean", "array", "object"]);

/** A schema of one type or of any, with no reference or combination at its top. */
export type Form = JsonSchema & { type?: string };

/** The forms that a value may take, other than null. Only the schema's top is resolved. */
export function forms(api: Description, schema: unknown): Form[] {
  let steps = 0;
  return spread(schema, {
    read(node) {
      if (++steps > MAX_STEPS) throw new Refusal(TOO_MANY);
      const own: JsonSchema = isRecord(node) ? { ...node } : {};
      if (!Array.isArray(own.required)) delete own.required;
      for (const union of ["anyOf", "oneOf"] as const) if (!own[union]?.length) delete own[union];
      return own;
    },
    resolve(ref, refs) {
      if (refs.length >= MAX_REFS) throw new Refusal(TOO_MANY);
      // A subtype often refers back to the union that lists it.
      return refs.includes(ref) ? {} : target(api, ref);
    },
    both(left, right) {
      const share = right.slice(0, Math.ceil(MAX_FORMS / left.length));
      return left.flatMap((a) => share.map((b) => merge(a, b))).slice(0, MAX_FORMS);
    },
  }).flatMap(typed);
}

/** Whether null is among a schema's values, in the words of any OpenAPI version. */
export function takesNull(api: Description, node: unknown): boolean {
  const parts = (schema: JsonSchema): JsonSchema[] =>
    schema.type === undefined ? alternatives(schema, {}, (ref) => target(api, ref)) : [];
  return reach([node].filter(isRecord), parts).some((schema) => {
    if (schema.nullable === true || schema["x-nullable"] === true) return true;
    if (schema.type !== undefined) return [schema.type].flat().includes("null");
    return schema.const === null || (Array.isArray(schema.enum) && schema.enum.includes(null));
  });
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

/** The forms of a list's items, or else the form itself. */
export const itemForms = (api: Description, form: Form): Form[] =>
  form.type === "array" ? forms(api, form.items) : [form];

export const isScalar = ({ type }: Form): boolean =>
  type !== undefined && type !== "array" && type !== "object";

export const isFile = (form: Form): boolean =>
  form.format === "binary" || form.contentEncoding === "binary";

export const scalarCode = ({ type }: Form): string =>
  type === "string" ? "v.string()" : type === "boolean" ? "v.boolean()" : "v.number()";
