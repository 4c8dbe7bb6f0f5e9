import { branches, isRecord } from "./json-schema.ts";
import type { JsonSchema } from "./json-schema.ts";

/** The names in a dotted path. Lists are passed through, so `[]` is optional; `\.` is a plain dot. */
export function splitPath(path: string): string[] {
  return path
    .split(/(?<!\\)\./)
    .map((name) => name.replace(/(\[\])+$/, "").replaceAll("\\.", "."))
    .filter((name) => name !== "");
}

/** Every value at a path, with lists spread. An absent one is `undefined`. */
export function valuesAt(value: unknown, path: readonly string[]): unknown[] {
  if (Array.isArray(value)) {
    return value.length > 0 ? value.flatMap((item) => valuesAt(item, path)) : [undefined];
  }
  const [name, ...rest] = path;
  if (name === undefined) return [value];
  // Text in place of an object may be JSON that the upstream parses, so it must not pass as absent.
  if (!isRecord(value)) return [value === undefined || value === null ? undefined : {}];
  return valuesAt(Object.hasOwn(value, name) ? value[name] : undefined, rest);
}

/** Whether a schema declares the path. */
export function hasPath(root: JsonSchema, path: readonly string[]): boolean {
  const visit = (schema: JsonSchema, [name, ...rest]: readonly string[], lists: number): boolean =>
    name === undefined ||
    branches(schema, root).some(({ properties = {}, items }) =>
      Object.hasOwn(properties, name)
        ? visit(properties[name]!, rest, 0)
        : isRecord(items) && lists < 8 && visit(items, [name, ...rest], lists + 1),
    );
  return visit(root, path, 0);
}
