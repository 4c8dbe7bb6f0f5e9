import { modern } from "./dialect.ts";
import { isRecord } from "./json-schema.ts";
import type { JsonSchema } from "./json-schema.ts";
import { mapSchemas, references, resolveRef } from "./walk.ts";

const ANNOTATION = /^(description|title|default)$/;
// A keyword here applies to one type, so it means the same after `null` joins `type`.
const NULL_BLIND =
  /^(type|title|description|default|examples|format|pattern|(min|max|exclusive)\w+|multipleOf|items|uniqueItems|properties|required|additionalProperties)$/;

/**
 * The same meaning in fewer tokens and in forms that more model APIs take: unreachable definitions
 * go, those used once are inlined, and keywords that say nothing are dropped.
 */
export function compact(root: JsonSchema): JsonSchema {
  let uses: Map<string, string[]> | undefined;
  const $defs: Record<string, JsonSchema> = {};
  const names = new Map<string, string>();
  const rewrite = (schema: JsonSchema): JsonSchema => {
    const { $defs: _, definitions: __, $schema: ___, $comment: ____, $ref, ...rest } = schema;
    const own = modern(mapSchemas(rest, rewrite));
    if (!$ref) return tidy(own);
    const target = resolveRef($ref, root);
    if (typeof target === "boolean") return target ? own : { not: {} };
    if (!isRecord(target) || target === root) return { $ref, ...own };
    // Most schemas have no reference, and this runs at every cold start.
    uses ??= Map.groupBy(references(root), (ref) => ref);
    const annotates = Object.keys(own).every((key) => ANNOTATION.test(key));
    if (uses.get($ref)?.length === 1 && annotates) return { ...rewrite(target), ...own };
    if (!names.has($ref)) {
      let name = $ref.split("/").at(-1)!.replace(/\W/g, "_");
      while (Object.hasOwn($defs, name)) name += "_";
      names.set($ref, name);
      $defs[name] = {};
      $defs[name] = rewrite(target);
    }
    return { $ref: `#/$defs/${names.get($ref)}`, ...own };
  };
  const schema = rewrite(root);
  return names.size > 0 ? { ...schema, $defs } : schema;
}

/** Formats only annotate in 2020-12, and validators that enforce them differ on the rules. */
export function withoutFormats(schema: JsonSchema): JsonSchema {
  const { format: _, ...rest } = schema;
  return mapSchemas(rest, withoutFormats);
}

function tidy(schema: JsonSchema): JsonSchema {
  if (schema.required?.length === 0) delete schema.required;

  if (schema.description === "") delete schema.description;
  const others = schema.additionalProperties;
  if (others === true || (isRecord(others) && Object.keys(others).length === 0)) {
    delete schema.additionalProperties;
  }
  // It asks clients for headers that only the upstream would check.
  delete schema["x-mcp-header"];
  if (schema.anyOf) schema.anyOf = distinctOptions(schema.anyOf);
  const { anyOf, ...rest } = schema;
  if (anyOf?.length === 1 && Object.keys(rest).every((key) => ANNOTATION.test(key))) {
    return { ...anyOf[0], ...rest };
  }
  const value = anyOf?.find((option) => option.type !== "null");
  const nullable = anyOf?.length === 2 && anyOf.some((option) => option.type === "null");
  if (!nullable || typeof value?.type !== "string") return schema;
  const { enum: values, ...plain } = value;
  const clashes = Object.keys(rest).some((key) => key in value);
  if (clashes || !Object.keys(plain).every((key) => NULL_BLIND.test(key))) return schema;
  return {
    ...plain,
    type: [value.type, "null"],
    ...(values && { enum: [...values, null] }),
    ...rest,
  };
}

function distinctOptions(options: JsonSchema[]): JsonSchema[] {
  const flat = options.flatMap(
    (option): JsonSchema[] => (Object.keys(option).length === 1 && option.anyOf) || [option],
  );
  return [...new Map(flat.map((option) => [JSON.stringify(option), option])).values()];
}
