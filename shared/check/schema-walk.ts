import { isRecord, resolveRef } from "../schema/json-schema.ts";
import type { JsonSchema } from "../schema/json-schema.ts";

export interface Place {
  path: string;
  schema: JsonSchema;
}

/** The schemas that describe the same value as this one. */
function alternatives(schema: JsonSchema, root: JsonSchema): JsonSchema[] {
  const { $ref, anyOf = [], oneOf = [], allOf = [] } = schema;
  return [$ref && resolveRef($ref, root), ...anyOf, ...oneOf, ...allOf].filter(isRecord);
}

function members({ path, schema }: Place): Place[] {
  const items = [schema.items, schema.prefixItems].flat();
  return [
    ...Object.entries(schema.properties ?? {}).map(([name, one]) => [`${path}.${name}`, one]),
    ...items.map((one) => [`${path}[]`, one]),
    [`${path}.*`, schema.additionalProperties],
  ].flatMap(([path, schema]) => (isRecord(schema) ? { path: path as string, schema } : []));
}

function reach(start: Place, next: (place: Place) => Place[]): Place[] {
  // A Map's iterator also visits what is added meanwhile.
  const seen = new Map([[start.schema, start]]);
  for (const place of seen.values())
    for (const one of next(place)) if (!seen.has(one.schema)) seen.set(one.schema, one);
  return [...seen.values()];
}

function forms({ path, schema }: Place, root: JsonSchema): Place[] {
  return alternatives(schema, root).map((one) => ({ path, schema: one }));
}

/** A schema, with the targets of its references and the options of its unions. */
export function formsOf(schema: JsonSchema, root: JsonSchema): JsonSchema[] {
  return reach({ path: "", schema }, (place) => forms(place, root)).map(({ schema }) => schema);
}

/** Every schema at or under a place, once each, so shared definitions cost no more than their size. */
export function placesUnder(start: Place, root: JsonSchema): Place[] {
  return reach(start, (place) => [...forms(place, root), ...members(place)]);
}

/** How many objects lie inside one another. A recursive schema has no end. */
export function depthOf(
  schema: JsonSchema,
  root: JsonSchema,
  known = new Map<JsonSchema, number>(),
): number {
  if (known.has(schema)) return known.get(schema)!;
  known.set(schema, Infinity);
  const deepest = (all: JsonSchema[]): number =>
    all.reduce((most, one) => Math.max(most, depthOf(one, root, known)), 0);
  const inner = members({ path: "", schema }).map((place) => place.schema);
  const depth = Math.max(
    deepest(alternatives(schema, root)),
    deepest(inner) + (schema.properties ? 1 : 0),
  );
  known.set(schema, depth);
  return depth;
}

export function hasType(schema: JsonSchema, ...types: string[]): boolean {
  return [schema.type].flat().some((type) => types.includes(type!));
}

export interface Argument extends Place {
  forms: JsonSchema[];
  description: string;
  places: Place[];
}

export function argumentsOf(root: JsonSchema): Argument[] {
  return Object.entries(root.properties ?? {}).map(([path, given]) => {
    const schema = isRecord(given) ? given : {};
    const forms = formsOf(schema, root);
    const description = forms.map((form) => form.description ?? "").join(" ");
    const places = placesUnder({ path, schema }, root);
    return { path, schema, forms, description: description.trim(), places };
  });
}
