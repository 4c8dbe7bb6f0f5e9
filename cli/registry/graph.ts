import { load } from "../../shared/tooling.ts";
import type { GraphNode } from "../../shared/tooling.ts";
import { printable } from "../printable.ts";
import { readProject } from "../project/config.ts";
import { loadWorkers } from "../project/load.ts";
import { withRegistry } from "./remote.ts";
import type { RegistryOptions } from "./remote.ts";

const { affectedBy, graphOf } = await load.graph();

const KINDS = ["agent", "worker", "mask", "operation", "upstream"] as const;

async function readGraph(options: RegistryOptions): Promise<GraphNode[]> {
  const project = readProject(options.config);
  const loaded = (await loadWorkers(project, project.workers)).filter(({ served }) => served);
  // Gateways first, so that their masks have the ids by which their registries know them.
  loaded.sort((a, b) => Number(!a.served!.registry) - Number(!b.served!.registry));
  const workers = Object.fromEntries(loaded.map(({ name, served }) => [name, served!.masks]));
  const gateways = loaded.filter(({ served }) => served!.registry).map(({ name }) => name);
  const nodes = graphOf({ workers });
  const chosen = options.url || options.worker ? [options.worker] : gateways;
  for (const worker of chosen)
    nodes.push(
      ...(await withRegistry({ ...options, worker }, ({ ask }) => ask<GraphNode[]>("/graph"))),
    );
  return [...Map.groupBy(nodes, ({ id }) => id).values()].map((copies) => ({
    ...copies[0]!,
    uses: [...new Set(copies.flatMap(({ uses }) => uses))],
  }));
}

/** A name stands for all its versions, and `kind:name` for one kind. */
function find(nodes: GraphNode[], wanted: string): string[] {
  const ids = nodes
    .filter(({ id, name }) =>
      [id, name].some((one) => [one, one.split("@")[0], one.split(" (")[0]].includes(wanted)),
    )
    .map(({ id }) => id);
  if (ids.length > 0) return ids;
  const near = nodes
    .filter(({ id }) => id.toLowerCase().includes(wanted.toLowerCase()))
    .slice(0, 10);
  const advice =
    near.length > 0 ? `Try: ${near.map(({ id }) => id).join(", ")}` : "`toolmask graph` lists all.";
  throw new Error(`Nothing is named "${wanted}". ${advice}`);
}

/** Each agent and Worker with all that it uses. What is shared is spelt out once. */
function tree(nodes: GraphNode[]): string[] {
  const byId = new Map(nodes.map((node) => [node.id, node]));
  const shown = new Set<string>();
  const lines = ({ id, kind, name, uses }: GraphNode, indent: string): string[] => {
    const head = `${indent}${kind} ${name}`;
    if (kind === "operation")
      return [`${head}  (${uses.map((one) => one.replace(":", " ")).join(", ")})`];
    if (shown.has(id)) return [`${head}  (see above)`];
    shown.add(id);
    return [head, ...uses.flatMap((used) => lines(byId.get(used)!, `${indent}  `))];
  };
  const used = new Set(nodes.flatMap(({ uses }) => uses));
  return KINDS.flatMap((kind) =>
    nodes
      .filter((node) => node.kind === kind && !used.has(node.id))
      .flatMap((node) => lines(node, "")),
  );
}

function affectedLines(ids: string[], affected: GraphNode[]): string[] {
  const subject = ids.map((id) => id.replace(":", " ")).join(" or ");
  if (affected.length === 0) return [`Nothing depends on ${subject}.`];
  const groups = KINDS.flatMap((kind) => {
    const names = affected.filter((node) => node.kind === kind).map(({ name }) => name);
    return names.length > 0 ? `  ${kind}s: ${names.sort().join(", ")}` : [];
  });
  return [`A change to ${subject} affects:`, ...groups];
}

export async function graph(
  name: string | undefined,
  options: RegistryOptions & { json?: boolean },
): Promise<void> {
  const all = await readGraph(options);
  const ids = name === undefined ? undefined : find(all, name);
  const nodes = ids ? affectedBy(all, ids) : all;
  if (options.json) return console.log(JSON.stringify(nodes, null, 2));
  console.log(printable((ids ? affectedLines(ids, nodes) : tree(nodes)).join("\n")));
}
