import * as v from "valibot";
import { isRecord } from "./json-schema.ts";
import { findOpenShape, open } from "./schema-parts.ts";

/** Stands for a value of another shape than the schema's, which the allow-list cannot let through. */
const MISFIT = "(not as described)";

type Member<Value> = Value extends readonly unknown[] ? Lenient<Value> : Lenient<Value> | string;

export type Lenient<Value> = Value extends readonly (infer Item)[]
  ? (Member<Item> | null)[]
  : Value extends object
    ? { [Key in keyof Value]?: Member<Value[Key]> | null }
    : Value;

type Schema = v.GenericSchema & { entries?: v.ObjectEntries; item?: Schema; value?: Schema };

const isScalar = (value: unknown): value is string | number | boolean => typeof value !== "object";

/** A scalar of the given type stays as it is, and any other becomes its text. */
const toScalar =
  (type: string) =>
  (value: unknown): unknown => {
    if (typeof value === type) return value;
    const items = [value].flat();
    return items.every(isScalar) ? items.join(", ") : MISFIT;
  };

function toObject(value: unknown): unknown {
  // PHP writes an empty object as `[]`, and forms write it as "".
  const [only, ...others] = [value].flat();
  if (others.length > 0) return MISFIT;
  return isRecord(only) ? only : only ? MISFIT : null;
}

function fitted(schema: Schema): [fit: (value: unknown) => unknown, result: Schema] | undefined {
  const { type, value } = schema;
  const orText = (one: Schema): Schema => v.union([one, v.string()]);
  if (type === "string") return [toScalar(type), schema];
  if (type === "number" || type === "boolean") return [toScalar(type), orText(schema)];
  if (type === "object") return [toObject, orText(loosened(schema))];
  if (type === "record") return [toObject, orText(v.record(v.string(), member(value!)))];
  if (type === "array")
    return [(given) => (Array.isArray(given) ? given : [given]), loosened(schema)];
  return undefined;
}

function fitting(schema: Schema, fit: (value: unknown) => unknown, result: Schema): Schema {
  const piped = v.pipe(v.unknown(), v.transform(fit), result);
  // The step that takes any value must not hide an open shape, nor count as one.
  return findOpenShape(schema) ? piped : open(piped);
}

function member(schema: Schema): Schema {
  const [fit, result] = fitted(schema) ?? [];
  return v.nullish(fit ? fitting(schema, fit, v.nullable(result!)) : schema);
}

function loosened(schema: Schema): Schema {
  if (schema.type === "array") return v.array(member(schema.item!));
  if (schema.type !== "object") return member(schema);
  const entries = Object.entries(schema.entries!).map(([name, one]) => [name, member(one)]);
  return v.object(Object.fromEntries(entries));
}

/**
 * A `response` or `output` for an API that strays from its description. Any field may be null,
 * absent or of another type, and still only the fields that `schema` names pass.
 */
export function lenient<Value extends object>(
  schema: v.GenericSchema<Value>,
): v.GenericSchema<Lenient<Value>> {
  const { item } = schema as Schema;
  if (!item?.entries) return loosened(schema) as never;
  // An object with none of an item's fields is some other answer, such as an error, and must fail.
  const names = Object.keys(item.entries);
  const listed = (value: unknown): unknown =>
    isRecord(value) && names.some((name) => Object.hasOwn(value, name)) ? [value] : value;
  return fitting(schema, listed, loosened(schema)) as never;
}
