import { admits, isRecord, jsonType } from "./json-schema.ts";
import type { JsonSchema } from "./json-schema.ts";
import type { Problem } from "./shape.ts";
import { branches, memberBranches } from "./walk.ts";
import { keywordMessage } from "./wording.ts";

const INSIDE = ["required", "properties", "additionalProperties", "items", "prefixItems"];

const takesAnyInside = (schema: JsonSchema): boolean => !INSIDE.some((name) => name in schema);

/**
 * The first value of the wrong type or outside its enum, or the first field that is missing or not
 * allowed. It only finds what the validator would, which makes an error for every member of a map.
 */
export function firstMisfit(data: unknown, root: JsonSchema): Problem | undefined {
  const visit = (value: unknown, options: JsonSchema[]): Problem | undefined => {
    const typed = options.filter((option) => admits(option, jsonType(value)));
    const [first] = typed;
    if (!first) return { path: [], message: typeMessage(options) };
    if (typeof value !== "object" || value === null) {
      const listed = typed.some((option) => option.enum?.includes(value) ?? true);
      return listed ? undefined : { path: [], message: typeMessage(typed) };
    }
    if (typed.some(takesAnyInside)) return undefined;
    const absent = (option: JsonSchema): string | undefined =>
      isRecord(value) ? option.required?.find((name) => !Object.hasOwn(value, name)) : undefined;
    const parents = typed.filter((option) => absent(option) === undefined);
    if (parents.length === 0) return { path: [absent(first)], message: "required", missing: true };
    for (const key of Array.isArray(value) ? value.keys() : Object.keys(value)) {
      const problem = visit(value[key as never], memberBranches(parents, key, root));
      if (problem) return { ...problem, path: [key, ...problem.path] };
    }
    return undefined;
  };
  return visit(data, branches(root, root));
}

function typeMessage(options: JsonSchema[]): string {
  const messages = options.map((option) => {
    const keyword = option.const !== undefined ? "const" : option.enum ? "enum" : "type";
    return keywordMessage(keyword, option[keyword]);
  });
  return [...new Set(messages)].join(", or ") || "not allowed here";
}
