import type * as v from "valibot";

/** A valibot schema or action, seen as plain data. */
interface Part {
  kind: string;
  type: string;
  description?: string;
  open?: boolean;
  getter?: (input: undefined) => object;
}

const LINKS = ["pipe", "wrapped", "entries", "item", "items", "options", "key", "value", "rest"];
const OPEN = new Set([
  "loose_object",
  "object_with_rest",
  "loose_tuple",
  "record",
  "unknown",
  "any",
]);

/** Every schema and action that is reached from `schema` through `links`. */
export function schemaParts(
  schema: object,
  links: readonly string[] = LINKS,
  enter: (part: Part) => boolean = () => true,
): Part[] {
  const parts = new Set<Part>();
  const getters = new Set<unknown>();
  const visit = (node: unknown): void => {
    if (typeof node !== "object" || node === null || parts.has(node as Part)) return;
    const part = node as Part & Record<string, unknown>;
    if (typeof part.kind !== "string") return Object.values(node).forEach(visit);
    if (!enter(part)) return;
    parts.add(part);
    for (const link of links) visit(part[link]);
    if (part.getter && links === LINKS && !getters.has(part.getter)) {
      getters.add(part.getter);
      visit(part.getter(undefined));
    }
  };
  visit(schema);
  return [...parts];
}

/** Marks a part of `output` as meant to let through data that it does not name. */
export function open<Schema extends v.GenericSchema>(schema: Schema): Schema {
  return { ...schema, open: true };
}

export function findOpenShape(schema: v.GenericSchema): string | undefined {
  const parts = schemaParts(schema, LINKS, (part) => !part.open);
  return parts.find((part) => part.kind === "schema" && OPEN.has(part.type))?.type;
}
