import { Graph, layout } from "@dagrejs/dagre";
import type { Edge } from "@dagrejs/dagre";
import type { GraphNode } from "../../../shared/registry/graph.ts";

export const BOX = { width: 188, height: 42 };

export interface Drawing {
  width: number;
  height: number;
  /** Each at its top left corner. */
  boxes: { node: GraphNode; x: number; y: number }[];
  lines: { from: string; to: string; path: string }[];
}

interface Point {
  x: number;
  y: number;
}

/** Runs level through each column, where a lane is kept free for it, and bends only between them. */
function pathThrough(stops: Point[]): string {
  const half = BOX.width / 2;
  const steps = stops.slice(1).map(({ x, y }, at) => {
    const last = stops[at]!;
    const bend = (last.x + x) / 2;
    return `H${last.x + half}C${bend} ${last.y} ${bend} ${y} ${x - half} ${y}`;
  });
  return `M${stops[0]!.x + half} ${stops[0]!.y}${steps.join("")}`;
}

/** Agents stand on the left and upstreams on the right, and every line runs that way. */
export function draw(nodes: GraphNode[]): Drawing {
  const graph = new Graph().setGraph({
    rankdir: "LR",
    nodesep: 14,
    edgesep: 14,
    ranksep: 44,
    marginx: 2,
    marginy: 2,
  });
  for (const { id } of nodes) graph.setNode(id, { ...BOX });
  for (const { id, uses } of nodes)
    for (const used of uses) if (graph.hasNode(used)) graph.setEdge(id, used, {});
  layout(graph);
  const centre = (id: string): Point => graph.node(id) as Point;
  const columns = new Set(nodes.map(({ id }) => centre(id).x));
  const { width, height } = graph.graph() as { width: number; height: number };
  return {
    width,
    height,
    boxes: nodes.map((node) => ({
      node,
      x: centre(node.id).x - BOX.width / 2,
      y: centre(node.id).y - BOX.height / 2,
    })),
    lines: graph.edges().map(({ v: from, w: to }: Edge) => {
      const { points } = graph.edge(from, to) as { points: Point[] };
      const lanes = points.slice(1, -1).filter(({ x }) => columns.has(x));
      return { from, to, path: pathThrough([centre(from), ...lanes, centre(to)]) };
    }),
  };
}
