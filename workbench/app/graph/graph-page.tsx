import { useRoute } from "preact-iso/router";
import type { VNode } from "preact";
import { useMemo, useState } from "preact/hooks";
import { affectedBy } from "../../../shared/registry/graph.ts";
import type { GraphNode } from "../../../shared/registry/graph.ts";
import { answer, api } from "../api.ts";
import { useLoad } from "../hooks.ts";
import { href, replaceAddress } from "../navigation.ts";
import { Select } from "../ui/field.tsx";
import { count } from "../ui/format.ts";
import { Heading, Loaded, ToolLink } from "../ui/parts.tsx";
import { BOX, draw } from "./layout.ts";

const MAX_OF_A_KIND = 40;

interface Props {
  nodes: GraphNode[];
  chosen: string;
  affected: GraphNode[];
}

function Picture({ nodes, chosen, affected }: Props): VNode {
  const [pointed, point] = useState<string>();
  const { width, height, boxes, lines } = useMemo(() => {
    const kinds = Map.groupBy(nodes, ({ id, kind }) => (id === chosen ? "chosen" : kind));
    return draw([...kinds.values()].flatMap((all) => all.slice(0, MAX_OF_A_KIND)));
  }, [nodes, chosen]);
  return (
    <>
      <div class="card graph">
        <div role="group" aria-label="Dependencies">
          <svg width={width} height={height} aria-hidden="true">
            {lines.map(({ from, to, path }) => (
              <path
                d={path}
                class={pointed && (from === pointed || to === pointed ? "followed" : "faint")}
              />
            ))}
          </svg>
          {boxes.map(({ node, x, y }) => {
            const { id, kind, name } = node;
            const state = id === chosen ? "chosen" : affected.includes(node) ? "affected" : "";
            const [enter, leave] = [() => point(id), () => point(undefined)];
            const place = {
              left: `${x}px`,
              top: `${y}px`,
              width: `${BOX.width}px`,
              height: `${BOX.height}px`,
            };
            return (
              <a
                href={href("/graph", { node: id })}
                class={`${kind} ${state}`}
                style={place}
                title={name}
                onPointerEnter={enter}
                onFocus={enter}
                onPointerLeave={leave}
                onBlur={leave}
              >
                <small>{kind}</small> <span>{name}</span>
              </a>
            );
          })}
        </div>
      </div>
      {boxes.length < nodes.length && (
        <p class="hint">
          {boxes.length} of {nodes.length} are drawn. Choose one to see what concerns it.
        </p>
      )}
      <p class="hint">
        A mask is a version of a tool. An operation is one raw call that it makes, and an upstream
        is the service that answers.
      </p>
    </>
  );
}

function Affected({ node, affected }: { node: GraphNode; affected: GraphNode[] }): VNode {
  const named = (kind: string): string[] =>
    affected.filter((one) => one.kind === kind).map(({ name }) => name);
  const [agents, masks] = [named("agent"), named("mask")];
  return (
    <section class="card" aria-label="Affected">
      <h2>
        A change to {node.kind === "mask" ? <ToolLink to={node.name} /> : node.name} affects{" "}
        {count(agents.length, "agent")} and {count(masks.length, "mask")}
      </h2>
      {agents.length > 0 && (
        <p class="row">
          {agents.map((agent) => (
            <a href={`#/agents/${agent}`}>
              <b>{agent}</b>
            </a>
          ))}
        </p>
      )}
      {masks.length > 0 && (
        <p class="row">
          {masks.map((ref) => (
            <ToolLink to={ref} />
          ))}
        </p>
      )}
    </section>
  );
}

function Dependencies({ graph }: { graph: GraphNode[] }): VNode {
  const { node: chosen = "" } = useRoute().query;
  const byId = new Map(graph.map((one) => [one.id, one]));
  const node = byId.get(chosen);
  if (chosen && !node) return <Heading title="Not found" lead={`The graph has no ${chosen}.`} />;
  const affected = node ? affectedBy(graph, [chosen]) : [];
  // What agents use comes first, so that it is drawn when not everything can be.
  const under = new Set(node ? [node] : graph.filter(({ kind }) => kind === "agent"));
  for (const { uses } of under) for (const id of uses) under.add(byId.get(id)!);
  const nodes = [...new Set([...under, ...(node ? affected : graph)])];
  return (
    <>
      <Heading
        title="Graph"
        lead="What each agent depends on. Point at a box to follow its lines, or choose it to see who it affects."
      >
        <Select
          label="Who is affected by"
          value={chosen}
          options={[["", "Everything"], ...[...byId.keys()].sort()]}
          onChange={(id) => replaceAddress(href("/graph", { node: id }))}
        />
      </Heading>
      {node && <Affected node={node} affected={affected} />}
      {nodes.length > 0 ? (
        <Picture nodes={nodes} chosen={chosen} affected={affected} />
      ) : (
        <p class="empty">This gateway has no masks yet.</p>
      )}
    </>
  );
}

export function GraphPage(): VNode {
  const loading = useLoad(() => answer(api.graph.$get()), []);
  return (
    <Loaded from={loading} page>
      {(graph) => <Dependencies graph={graph} />}
    </Loaded>
  );
}
