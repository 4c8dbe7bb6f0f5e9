import { isRecord } from "./json-schema.ts";
import type { JsonSchema } from "./json-schema.ts";
import { branches, memberSchema, reach } from "./walk.ts";

/** In a list, a number picks one item, and a name is taken from every item. */
export type Path = readonly (string | number)[];

// An upstream's JSON may nest lists deeper than the stack goes.
const MAX_LISTS = 100;

/** The names in a dotted path. Lists are passed through, so `[]` is optional; `\.` is a plain dot. */
export function splitPath(path: string): string[] {
  return path
    .split(/(?<!\\)\./)
    .map((name) => name.replace(/(\[\])+$/, "").replaceAll("\\.", "."))
    .filter((name) => name !== "");
}

/** A dotted path in which digits pick an item. Guards and picks cover every item, so they take none. */
export function indexedPath(path: string): Path {
  return splitPath(path).map((name) => (/^(0|[1-9]\d{0,8})$/.test(name) ? Number(name) : name));
}

export function joinPath(names: readonly string[]): string {
  return names.map((name) => name.replaceAll(".", "\\.")).join(".");
}

/** A place in one value, for a message. */
export function pathText(path: readonly unknown[]): string {
  const parts = path.map((key) => (typeof key === "number" ? `[${key}]` : `.${String(key)}`));
  return parts.join("").replace(/^\./, "");
}

/** The value at a path. `blocked` stands for it where a value on the way can have no members. */
export function valueAt(value: unknown, path: Path, blocked?: unknown, lists = 0): unknown {
  const [step, ...rest] = path;
  if (step === undefined) return value;
  if (value === undefined || value === null) return undefined;
  if (typeof value !== "object" || lists > MAX_LISTS) return blocked;
  if (Array.isArray(value) && typeof step === "string")
    return value.map((item) => valueAt(item, path, blocked, lists + 1));
  return valueAt(Object.hasOwn(value, step) ? value[step as never] : undefined, rest, blocked);
}

/** Every value at a path, with lists spread. An absent one is `undefined`. */
export function valuesAt(value: unknown, path: readonly string[]): unknown[] {
  const items = (found: unknown): unknown[] =>
    !Array.isArray(found) ? [found] : found.length > 0 ? found.flatMap(items) : [undefined];
  // Text in place of an object may be JSON that the upstream parses, so it must not pass as absent.
  return items(valueAt(value, path, {}));
}

/** A schema, and how many lists were passed through to reach it. */
export interface Reached {
  schema: JsonSchema;
  lists: number;
}

export function isList({ type, items }: JsonSchema): boolean {
  return items !== undefined || [type].flat().includes("array");
}

/** The forms of a value, and those of its items at any depth. */
export function throughLists(schema: JsonSchema, root: JsonSchema, lists = 0): Reached[] {
  const forms = (one: unknown, lists: number): Reached[] =>
    branches(isRecord(one) ? one : {}, root).map((schema) => ({ schema, lists }));
  return reach(
    forms(schema, lists),
    (form) => (isList(form.schema) ? forms(form.schema.items, form.lists + 1) : []),
    (form) => form.schema,
  );
}

function declares({ properties }: JsonSchema, name: string): boolean {
  return Object.hasOwn(properties ?? {}, name);
}

/** The schemas at a path. `has` says whether an object has a member: by default, if it declares it. */
export function schemasAt(start: JsonSchema, path: Path, root = start, has = declares): Reached[] {
  const members = (parent: Reached, step: Path[number]): Reached[] =>
    throughLists(parent.schema, root, parent.lists).flatMap(({ schema, lists }) => {
      const isIndex = typeof step === "number";
      if (isIndex && lists > parent.lists) return [];
      const key = isIndex && isList(schema) ? step : String(step);
      if (typeof key === "string" && !has(schema, key)) return [];
      const member = memberSchema(schema, key);
      return { schema: isRecord(member) ? member : member ? {} : { not: {} }, lists };
    });
  let found: Reached[] = [{ schema: start, lists: 0 }];
  for (const step of path) {
    // The forms of a recursive union would double at each level.
    found = found
      .flatMap((parent) => members(parent, step))
      .filter(
        ({ schema, lists }, at, all) =>
          all.findIndex((one) => one.schema === schema && one.lists === lists) === at,
      );
  }
  return found;
}

/** Whether a schema declares the path. */
export function hasPath(root: JsonSchema, path: readonly string[]): boolean {
  return schemasAt(root, path).length > 0;
}

/** The members that a path can name next, with their schemas. A union may give a name twice. */
export function memberEntries(schema: JsonSchema, root: JsonSchema): [string, JsonSchema][] {
  return throughLists(schema, root).flatMap((form) => Object.entries(form.schema.properties ?? {}));
}

/** Their names, each once. */
export function memberNames(schema: JsonSchema, root: JsonSchema): string[] {
  return [...new Set(memberEntries(schema, root).map(([name]) => name))];
}
