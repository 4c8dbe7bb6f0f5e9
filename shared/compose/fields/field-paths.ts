import { joinPath, membersOf, splitPath } from "../../schema/field-path.ts";
import type { JsonSchema } from "../../schema/json-schema.ts";

// Deeper fields go with their parent.
const MAX_DEPTH = 5;

/** Fields by name. One with no members stands for its whole value. */
export type FieldTree = Map<string, FieldTree>;

/** The dotted paths of a schema's innermost fields. One that recurs goes with its parent. */
export function fieldPaths(root: JsonSchema): string[] {
  const inside = (schema: JsonSchema, path: string[], above: JsonSchema[]): string[] => {
    const members = path.length < MAX_DEPTH ? [...membersOf(schema, root)] : [];
    if (members.length === 0 || members.some(([, member]) => above.includes(member)))
      return path.length > 0 ? [joinPath(path)] : [];
    return members.flatMap(([name, member]) => inside(member, [...path, name], [...above, member]));
  };
  return inside(root, [], []);
}

/** One spelling of a path, without `[]` or a `?` at its end. */
export const plainPath = (path: string): string => joinPath(splitPath(path.replace(/\?$/, "")));

/** Whether `path` is `outer` or lies inside it. Both are plain. */
export const covers = (outer: string, path: string): boolean => `${path}.`.startsWith(`${outer}.`);

/** The paths and all that lead to them. */
export function withParents(paths: readonly string[]): string[] {
  const chains = paths.flatMap((path) =>
    splitPath(path).map((_, at, names) => joinPath(names.slice(0, at + 1))),
  );
  return [...new Set(chains)];
}

/** No path may lie inside another. */
export function fieldTree(paths: readonly string[]): FieldTree {
  const root: FieldTree = new Map();
  for (const path of paths) {
    let node = root;
    for (const name of splitPath(path))
      node = node.get(name) ?? node.set(name, new Map()).get(name)!;
  }
  return root;
}
