import { joinPath, memberEntries, splitPath } from "../../schema/field-path.ts";
import type { JsonSchema } from "../../schema/json-schema.ts";

// Deeper fields go with their parent.
const MAX_DEPTH = 5;

/** Fields by name. One with no members stands for its whole value. */
export type FieldTree = Map<string, FieldTree>;

/** The dotted paths of a schema's innermost fields. One that recurs goes with its parent. */
export function fieldPaths(root: JsonSchema): string[] {
  const inside = (forms: JsonSchema[], path: string[], above: JsonSchema[]): string[] => {
    const members = path.length < MAX_DEPTH ? forms.flatMap((one) => memberEntries(one, root)) : [];
    if (members.length === 0 || members.some(([, member]) => above.includes(member)))
      return path.length > 0 ? [joinPath(path)] : [];
    return [...Map.groupBy(members, ([name]) => name)].flatMap(([name, named]) => {
      const schemas = [...new Set(named.map(([, member]) => member))];
      return inside(schemas, [...path, name], [...above, ...schemas]);
    });
  };
  return inside([root], [], []);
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

/** A path that lies inside another adds nothing. */
export function fieldTree(paths: readonly string[]): FieldTree {
  const root: FieldTree = new Map();
  const ends = paths.map((path) =>
    splitPath(path).reduce(
      (node, name) => node.get(name) ?? node.set(name, new Map()).get(name)!,
      root,
    ),
  );
  for (const end of ends) end.clear();
  return root;
}
