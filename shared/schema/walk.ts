import { isRecord } from "./json-schema.ts";
import type { JsonSchema } from "./json-schema.ts";

const MAPS = new Set([
  "properties",
  "patternProperties",
  "dependentSchemas",
  "dependencies",
  "$defs",
  "definitions",
]);
const SCHEMAS = new Set(
  "items prefixItems additionalItems contains additionalProperties propertyNames unevaluatedItems unevaluatedProperties anyOf oneOf allOf not if then else".split(
    " ",
  ),
);

/** A copy of `schema` with `change` applied to each schema directly inside it. */
export function mapSchemas(
  schema: JsonSchema,
  change: (inner: JsonSchema) => JsonSchema,
): JsonSchema {
  const apply = (inner: unknown): unknown =>
    Array.isArray(inner) ? inner.map(apply) : isRecord(inner) ? change(inner) : inner;
  return Object.fromEntries(
    Object.entries(schema).map(([keyword, value]) => {
      if (!MAPS.has(keyword) || !isRecord(value))
        return [keyword, SCHEMAS.has(keyword) ? apply(value) : value];
      const members = Object.entries(value).map(([name, inner]) => [name, apply(inner)]);
      return [keyword, Object.fromEntries(members)];
    }),
  );
}

/** The schemas directly inside a schema. */
export function innerSchemas(schema: JsonSchema): JsonSchema[] {
  const found: JsonSchema[] = [];
  mapSchemas(schema, (inner) => (found.push(inner), inner));
  return found;
}

export function resolveRef(ref: string, root: JsonSchema): JsonSchema | undefined {
  if (ref !== "#" && !ref.startsWith("#/")) return undefined;
  let node: unknown = root;
  for (const part of ref.split("/").slice(1)) {
    const key = decodeURIComponent(part).replaceAll("~1", "/").replaceAll("~0", "~");
    node = (node as JsonSchema | undefined)?.[key];
  }
  return node as JsonSchema | undefined;
}

/** `starts` and all that `next` leads to. Each is visited once, so references may loop. */
export function reach<Node>(
  starts: readonly Node[],
  next: (node: Node) => Node[],
  idOf: (node: Node) => unknown = (node) => node,
): Node[] {
  // A Map's iterator also visits what is added meanwhile.
  const seen = new Map(starts.map((node) => [idOf(node), node]));
  for (const node of seen.values())
    for (const one of next(node)) if (!seen.has(idOf(one))) seen.set(idOf(one), one);
  return [...seen.values()];
}

/** Each use of a reference, but for those in definitions that nothing leads to. */
export function references(root: JsonSchema): string[] {
  const written = (schema: JsonSchema): string[] => {
    const { $ref, $defs: _, definitions: __, ...rest } = schema;
    return [...($ref ? [$ref] : []), ...innerSchemas(rest).flatMap(written)];
  };
  const inTarget = (ref: string): string[] => written(resolveRef(ref, root) ?? {});
  const own = written(root);
  return [...own, ...reach(own, inTarget).flatMap(inTarget)];
}

/** The target of a schema's reference and the parts of its unions, which all describe its value. */
export function alternatives(
  { $ref, anyOf, oneOf, allOf }: JsonSchema,
  root: JsonSchema,
  resolve: (ref: string, root: JsonSchema) => unknown = resolveRef,
): JsonSchema[] {
  const target = typeof $ref === "string" && resolve($ref, root);
  return [target, anyOf, oneOf, allOf].flat().filter(isRecord);
}

/** A schema and its alternatives at any depth, as they are written. */
export function formsOf(schema: JsonSchema, root: JsonSchema): JsonSchema[] {
  return reach([schema], (one) => alternatives(one, root));
}

/** What differs between JSON Schema and the looser schemas of OpenAPI descriptions. */
export interface SpreadRules {
  /** A node as a schema, or `false` if no value matches it. */
  read(node: unknown): JsonSchema | false;
  /** `refs` are those that led here. */
  resolve(ref: string, refs: string[]): unknown;
  /** The forms of a value that matches one of `left` and one of `right`. */
  both(left: JsonSchema[], right: JsonSchema[]): JsonSchema[];
}

/** Multiplies out a schema's references and unions. */
export function spread(node: unknown, rules: SpreadRules, refs: string[] = []): JsonSchema[] {
  const schema = rules.read(node);
  if (!schema) return [];
  const { $ref, anyOf, oneOf, allOf, ...own } = schema;
  const groups = [anyOf, oneOf, ...(allOf ?? []).map((part) => [part])]
    .filter((options) => options !== undefined)
    .map((options) => options.flatMap((option) => spread(option, rules, refs)));
  if (typeof $ref === "string")
    groups.unshift(spread(rules.resolve($ref, refs), rules, [...refs, $ref]));
  return groups.reduce((left, right) => rules.both(left, right), [own]);
}

const cache = new WeakMap<JsonSchema, JsonSchema[]>();

/** The plain schemas that a value may match, with references followed and unions spread. */
export function branches(schema: JsonSchema, root: JsonSchema): JsonSchema[] {
  if (!schema.$ref && !schema.anyOf && !schema.oneOf && !schema.allOf) return [schema];
  let found = cache.get(schema);
  if (found) return found;
  found = spread(schema, {
    read: (node) => (isRecord(node) ? node : Boolean(node) && {}),
    resolve: (ref, refs) => !refs.includes(ref) && (resolveRef(ref, root) ?? {}),
    both: (left, right) => left.flatMap((a) => right.map((b) => merge(a, b))),
  });
  cache.set(schema, found);
  return found;
}

function merge(a: JsonSchema, b: JsonSchema): JsonSchema {
  const merged = { ...b, ...a };
  if (a.properties && b.properties) {
    merged.properties = { ...a.properties, ...b.properties };
    for (const [name, first] of Object.entries(a.properties)) {
      const second = merged.properties[name];
      if (first !== second && isRecord(first) && isRecord(second))
        merged.properties[name] = merge(second, first);
    }
  }
  if (a.required && b.required) merged.required = [...a.required, ...b.required];
  return merged;
}

/** The schemas that may apply to one member of a value that matches one of `parents`. */
export function memberBranches(
  parents: JsonSchema[],
  key: string | number,
  root: JsonSchema,
): JsonSchema[] {
  const found: JsonSchema[] = [];
  for (const parent of parents) {
    const member = memberSchema(parent, key);
    if (member === false) continue;
    const forms = branches(member === true ? {} : member, root);
    if (parents.length === 1) return forms;
    found.push(...forms);
  }
  // The forms of a recursive union would double at each level.
  return found.length > 1 ? [...new Set(found)] : found;
}

export function memberSchema(parent: JsonSchema, key: string | number): JsonSchema | boolean {
  if (typeof key === "number") {
    // Older drafts write a tuple as a list of `items`.
    if (Array.isArray(parent.items)) return (parent.items[key] as JsonSchema | undefined) ?? true;
    return parent.prefixItems?.[key] ?? parent.items ?? true;
  }
  if (parent.properties && Object.hasOwn(parent.properties, key)) return parent.properties[key]!;
  return parent.patternProperties ? true : (parent.additionalProperties ?? true);
}
