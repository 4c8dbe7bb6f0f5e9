export interface JsonSchema {
  [keyword: string]: unknown;
  type?: string | string[];
  description?: string;
  properties?: Record<string, JsonSchema>;
  required?: string[];
  additionalProperties?: boolean | JsonSchema;
  items?: JsonSchema;
  prefixItems?: JsonSchema[];
  anyOf?: JsonSchema[];
  oneOf?: JsonSchema[];
  allOf?: JsonSchema[];
  enum?: unknown[];
  minItems?: number;
  minLength?: number;
  $ref?: string;
  $defs?: Record<string, JsonSchema>;
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function jsonType(value: unknown): string {
  return value === null ? "null" : Array.isArray(value) ? "array" : typeof value;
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

const cache = new WeakMap<JsonSchema, JsonSchema[]>();

/** The plain schemas that a value may match, with references followed and unions spread. */
export function branches(schema: JsonSchema, root: JsonSchema): JsonSchema[] {
  if (!schema.$ref && !schema.anyOf && !schema.oneOf && !schema.allOf) return [schema];
  let found = cache.get(schema);
  if (!found) cache.set(schema, (found = spread(schema, root, [])));
  return found;
}

function spread(schema: JsonSchema, root: JsonSchema, refs: string[]): JsonSchema[] {
  if (!isRecord(schema)) return schema ? [{}] : [];
  const { $ref, anyOf, oneOf, allOf = [], ...own } = schema;
  if ($ref && refs.includes($ref)) return [];
  const groups = [
    ...($ref ? [spread(resolveRef($ref, root) ?? {}, root, [...refs, $ref])] : []),
    ...[anyOf, oneOf, ...allOf.map((part) => [part])]
      .filter((options) => options !== undefined)
      .map((options) => options.flatMap((option) => spread(option, root, refs))),
  ];
  return groups.reduce((left, right) => left.flatMap((a) => right.map((b) => merge(a, b))), [own]);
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

/** Whether a plain schema admits values of this JSON type. */
export function admits(schema: JsonSchema, type: string): boolean {
  const values = schema.const !== undefined ? [schema.const] : schema.enum;
  if (values) return values.some((value) => jsonType(value) === type);
  const declared = schema.type;
  if (declared === undefined) return true;
  if (typeof declared !== "string") return declared.some((one) => admits({ type: one }, type));
  return declared === type || (declared === "integer" && type === "number");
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

function memberSchema(parent: JsonSchema, key: string | number): JsonSchema | boolean {
  if (typeof key === "number") {
    // Older drafts write a tuple as a list of `items`.
    if (Array.isArray(parent.items)) return (parent.items[key] as JsonSchema | undefined) ?? true;
    return parent.prefixItems?.[key] ?? parent.items ?? true;
  }
  if (parent.properties && Object.hasOwn(parent.properties, key)) return parent.properties[key]!;
  return parent.patternProperties ? true : (parent.additionalProperties ?? true);
}

export function pathText(path: readonly unknown[]): string {
  const parts = path.map((key) => (typeof key === "number" ? `[${key}]` : `.${String(key)}`));
  return parts.join("").replace(/^\./, "");
}
