import type { Mask } from "../mask/types.ts";
import { refOf } from "./catalog.ts";
import { basesOf, refsOf } from "./records.ts";
import type { Revision, Version } from "./records.ts";

export interface GraphNode {
  /** Its kind and name, such as `mask:order_status@1.0.0`. */
  id: string;
  kind: "agent" | "worker" | "mask" | "operation" | "upstream";
  name: string;
  /** The ids of what it depends on. */
  uses: string[];
}

export interface GraphSources {
  workers?: Record<string, readonly Mask[]>;
  masks?: Iterable<Mask>;
  versions?: Pick<Version, "ref" | "definition">[];
  revisions?: Pick<Revision, "agent" | "toolset">[];
}

export function graphOf({
  workers = {},
  masks = [],
  versions = [],
  revisions = [],
}: GraphSources): GraphNode[] {
  const nodes = new Map<string, GraphNode>();
  const add = (kind: GraphNode["kind"], name: string, uses: string[] = []): string => {
    const id = `${kind}:${name}`;
    // A narrowed mask may share its base's name and version.
    const all = new Set([...(nodes.get(id)?.uses ?? []), ...uses].filter((used) => used !== id));
    nodes.set(id, { id, kind, name, uses: [...all] });
    return id;
  };
  const addMask = (mask: Mask, worker?: string): string => {
    const uses = Object.values(mask.uses).map((use) =>
      use.kind === "mask"
        ? addMask(use, worker)
        : add("operation", use.name, [add("upstream", use.upstream)]),
    );
    // Two Workers may have unrelated masks under one name and version.
    const twin = worker && nodes.get(`mask:${refOf(mask)}`);
    const differs = twin && twin.uses.join() !== [...new Set(uses)].join();
    return add("mask", differs ? `${refOf(mask)} (${worker})` : refOf(mask), uses);
  };
  const addRef = (ref: string): string => add("mask", ref);

  for (const mask of masks) addMask(mask);
  for (const [name, served] of Object.entries(workers))
    add(
      "worker",
      name,
      served.map((mask) => addMask(mask, name)),
    );
  for (const { ref, definition } of versions) add("mask", ref, basesOf(definition).map(addRef));
  for (const { agent, toolset } of revisions) add("agent", agent, refsOf(toolset).map(addRef));
  return [...nodes.values()];
}

/** Everything that depends on these nodes, at any distance. */
export function affectedBy(graph: readonly GraphNode[], ids: readonly string[]): GraphNode[] {
  const users = Map.groupBy(
    graph.flatMap((node) => node.uses.map((used) => ({ used, node }))),
    ({ used }) => used,
  );
  const reached = new Set(ids);
  for (const id of reached) for (const { node } of users.get(id) ?? []) reached.add(node.id);
  return graph.filter(({ id }) => reached.has(id) && !ids.includes(id));
}
