import { html } from "hono/html";
import { affectedBy } from "../shared/registry/graph.ts";
import type { GraphNode } from "../shared/registry/graph.ts";
import { Refused } from "../shared/registry/records.ts";
import { choice, count, heading, toolLink } from "./parts.ts";
import { ask, textIn } from "./view.ts";
import type { Answer, Html, PageRequest } from "./view.ts";

const MAX_ROWS = 40;
const [WIDTH, HEIGHT, ACROSS, DOWN, LETTERS] = [188, 42, 228, 52, 24];

/** Agents stand on the left and upstreams on the right, and every line runs that way. */
function columnsOf(nodes: GraphNode[]): GraphNode[][] {
  const byId = new Map(nodes.map((node) => [node.id, node]));
  const depths = new Map<string, number>();
  const depth = ({ id, kind, uses }: GraphNode): number => {
    if (depths.has(id)) return depths.get(id)!;
    depths.set(
      id,
      kind === "agent" ? Infinity : kind === "mask" ? 2 : kind === "operation" ? 1 : 0,
    );
    const below = uses.flatMap((used) => byId.get(used) ?? []).map((used) => depth(used) + 1);
    return depths.set(id, Math.max(depths.get(id)!, ...below)).get(id)!;
  };
  const columns = [...Map.groupBy(nodes, depth)]
    .sort(([a], [b]) => a - b)
    .map(([, column]) => column);
  // Each node goes level with what it uses, so that few lines cross.
  const places = new Map<string, number>();
  for (const column of columns) {
    const level = ({ uses }: GraphNode): number =>
      uses.reduce((sum, id) => sum + (places.get(id) ?? 0), 0) / (uses.length || 1);
    column
      .sort((a, b) => level(a) - level(b))
      .forEach(({ id }, at) => places.set(id, (at + 0.5) / column.length));
  }
  return columns.reverse();
}

function drawing(nodes: GraphNode[], chosen: string, affected: GraphNode[]): Html {
  const columns = columnsOf(nodes).map((column) => column.slice(0, MAX_ROWS));
  const rows = Math.max(1, ...columns.map(({ length }) => length));
  const placed = new Map(
    columns.flatMap((column, across) =>
      column.map(
        (node, down) =>
          [
            node.id,
            { node, x: across * ACROSS + 2, y: (down + (rows - column.length) / 2) * DOWN + 2 },
          ] as const,
      ),
    ),
  );
  const lines = [...placed.values()].flatMap(({ node, x, y }) =>
    node.uses
      .flatMap((id) => placed.get(id) ?? [])
      .map((to) => {
        const [from, until, bend] = [y + HEIGHT / 2, to.y + HEIGHT / 2, (x + WIDTH + to.x) / 2];
        return html`<path
          d="M${x + WIDTH} ${from}C${bend} ${from} ${bend} ${until} ${to.x} ${until}"
        ></path>`;
      }),
  );
  const boxes = [...placed.values()].map(({ node, x, y }) => {
    const { id, kind, name } = node;
    const state = id === chosen ? "chosen" : affected.includes(node) ? "affected" : "";
    const [first = "", version] = kind === "mask" ? name.split("@") : [name];
    return html`<a
      href="#/graph?node=${encodeURIComponent(id)}"
      class="${kind} ${state}"
      aria-label="${kind} ${name}"
      transform="translate(${x} ${y})"
    >
      <title>${name}</title> <rect width="${WIDTH}" height="${HEIGHT}" rx="8"></rect>
      <text x="10" y="16" class="kind">${kind} ${version}</text>
      <text x="10" y="33"
        >${first.length > LETTERS ? `${first.slice(0, LETTERS - 1)}…` : first}</text
      >
    </a>`;
  });
  const width = Math.max(columns.length - 1, 0) * ACROSS + WIDTH + 4;
  return html`<div class="card graph">
      <svg width="${width}" height="${rows * DOWN - 6}" role="group" aria-label="Dependencies">
        ${lines}${boxes}
      </svg>
    </div>
    ${placed.size < nodes.length && html`<p class="hint">${placed.size} of ${nodes.length} are drawn. Choose one to see what concerns it.</p>`}`;
}

function affectedList(node: GraphNode, affected: GraphNode[]): Html {
  const named = (kind: string): string[] =>
    affected.filter((one) => one.kind === kind).map(({ name }) => name);
  const [agents, masks] = [named("agent"), named("mask")];
  return html`<section class="card" aria-label="Affected">
    <h2>
      A change to ${node.kind === "mask" ? toolLink(node.name) : node.name} affects
      ${count(agents.length, "agent")} and ${count(masks.length, "mask")}
    </h2>
    ${agents.length > 0 && html`<p class="row">${agents.map((agent) => html`<a href="#/agents/${agent}"><b>${agent}</b></a>`)}</p>`}
    ${masks.length > 0 && html`<p class="row">${masks.map(toolLink)}</p>`}
  </section>`;
}

export async function graphPage({ context, form }: PageRequest): Promise<Answer> {
  const graph = await ask<GraphNode[]>(context, ["graph"]);
  const byId = new Map(graph.map((node) => [node.id, node]));
  const chosen = textIn(form, "node");
  const node = byId.get(chosen);
  if (chosen && !node) throw new Refused(404, `The graph has no ${chosen}.`);
  const affected = node ? affectedBy(graph, [chosen]) : [];
  const under = new Set(node ? [node] : graph);
  for (const { uses } of under) for (const id of uses) under.add(byId.get(id)!);
  const chooser = html`<form class="row" data-get="graph">
    ${choice("Who is affected by", "node", [...byId.keys()].sort(), chosen, "Everything")}<button>
      Show
    </button>
  </form>`;
  const page = html`${heading("Graph", "What each agent depends on. Choose a box to see who a change to it affects.", chooser)}
  ${node && affectedList(node, affected)}
  ${drawing([...new Set([...affected, ...under])], chosen, affected)}`;
  return { page };
}
