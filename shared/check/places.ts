import { isRecord } from "../schema/json-schema.ts";
import type { JsonSchema } from "../schema/json-schema.ts";
import { alternatives, formsOf, reach } from "../schema/walk.ts";

export interface Place {
  path: string;
  schema: JsonSchema;
}

function members({ path, schema }: Place): Place[] {
  const items = [schema.items, schema.prefixItems].flat();
  return [
    ...Object.entries(schema.properties ?? {}).map(([name, one]) => [`${path}.${name}`, one]),
    ...items.map((one) => [`${path}[]`, one]),
    [`${path}.*`, schema.additionalProperties],
  ].flatMap(([path, schema]) => (isRecord(schema) ? { path: path as string, schema } : []));
}

/** Every schema at or under a place, once each, so shared definitions cost no more than their size. */
export function placesUnder(start: Place, root: JsonSchema): Place[] {
  const next = (place: Place): Place[] => [
    ...alternatives(place.schema, root).map((schema) => ({ ...place, schema })),
    ...members(place),
  ];
  return reach([start], next, ({ schema }) => schema);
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
