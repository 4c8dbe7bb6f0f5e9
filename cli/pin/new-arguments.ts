import { alternatives, isRecord, joinPath, reach } from "../../shared/tooling.ts";

type Node = Record<string, unknown>;

export interface NewArgument {
  /** Dotted. Lists and alternatives add no part. */
  path: string;
  required: boolean;
  accepted: boolean;
}

const INLINE = "if then else items prefixItems additionalItems contains".split(" ");
const OPEN = ["additionalProperties", "unevaluatedProperties", "unevaluatedItems"];
const KEYED = ["patternProperties", "dependentSchemas", "dependencies"];
const MAX_STEPS = 100_000;

/** Every subschema whose properties stand at the same dotted path. */
function atSamePath(starts: unknown[], root: Node): Node[] {
  return reach(starts.filter(isRecord), (node) =>
    [
      ...alternatives(node, root),
      ...[...INLINE, ...OPEN].flatMap((keyword) => node[keyword]),
      ...KEYED.flatMap((keyword) => Object.values(node[keyword] ?? {})),
    ].filter(isRecord),
  );
}

function members(nodes: Node[]): Map<string, unknown[]> {
  const entries = nodes.flatMap(({ properties }) => Object.entries(properties ?? {}));
  const groups = Map.groupBy(entries, ([name]) => name);
  return new Map([...groups].map(([name, group]) => [name, group.map(([, schema]) => schema)]));
}

function requires(node: Node, name: string): boolean {
  return Array.isArray(node.required) && node.required.includes(name);
}

/** The offered schema without the arguments, at any depth, that are new and not accepted. */
export function holdBack(
  pinned: object,
  offered: object,
  accepts: (path: string) => boolean,
): { schema: object; added: NewArgument[] } {
  const schema = structuredClone(offered) as Node;
  const added: NewArgument[] = [];
  const held: [Node[], string][] = [];
  const ids = new Map<Node, number>();
  const idOf = (node: Node): number => ids.get(node) ?? ids.set(node, ids.size).size - 1;
  const seen = new Set<string>();

  const queue: [string, unknown[], unknown[]][] = [["", [pinned], [schema]]];
  for (const [prefix, oldStarts, newStarts] of queue) {
    if (queue.length > MAX_STEPS) throw new Error("A schema has too many arguments to compare.");
    const [before, after] = [atSamePath(oldStarts, pinned as Node), atSamePath(newStarts, schema)];
    // References may loop, so each pair of places is compared once.
    const pair = [before, after]
      .map((nodes) => nodes.filter((node) => node.properties).map(idOf))
      .join("|");
    if (seen.has(pair)) continue;
    seen.add(pair);
    const known = members(before);
    for (const [name, schemas] of members(after)) {
      const path = prefix + joinPath([name]);
      if (known.has(name)) {
        queue.push([`${path}.`, known.get(name)!, schemas]);
        continue;
      }
      const accepted = accepts(path);
      added.push({ path, accepted, required: after.some((node) => requires(node, name)) });
      if (!accepted) held.push([after, name]);
    }
  }
  for (const [nodes, name] of held) {
    for (const node of nodes) {
      if (isRecord(node.properties)) delete node.properties[name];
      if (!requires(node, name)) continue;
      node.required = (node.required as unknown[]).filter((other) => other !== name);
      if ((node.required as unknown[]).length === 0) delete node.required;
    }
  }
  return { schema, added };
}
