import { useRoute } from "preact-iso/router";
import type { ComponentChildren, VNode } from "preact";
import { useState } from "preact/hooks";
import { answer, api } from "../api.ts";
import { useLoad } from "../hooks.ts";
import { go, href } from "../navigation.ts";
import { TextField } from "../ui/field.tsx";
import { count, matches, when } from "../ui/format.ts";
import { Badge, Heading, Loaded, Table } from "../ui/parts.tsx";
import { Search } from "../ui/search.tsx";
import { Term } from "../ui/terms.tsx";
import { nameProblem } from "./agent-name.ts";
import { admitted, isLive, rejection, Waiting } from "./revisions.tsx";
import type { ListedRevision } from "./revisions.tsx";

const Welcome = (): VNode => (
  <section class="card">
    <h2>No agent has tools yet</h2>
    <ol>
      <li>
        <a href="#/tools">Choose a tool</a>, and make a <Term name="variant" /> with only the
        arguments and fields that the job needs.
      </li>
      <li>
        Give it to an <Term name="agent" />, say who may call, and publish.
      </li>
      <li>
        A second person approves anything private, outgoing or writing. The agent then has it, with
        no deploy.
      </li>
    </ol>
  </section>
);

function NewAgent(): VNode {
  const [name, setName] = useState("");
  const [error, setError] = useState<string>();
  const submit = (event: Event): void => {
    event.preventDefault();
    const agent = name.trim();
    if (nameProblem(agent)) setError(nameProblem(agent));
    else go(href("/toolset", { agent }));
  };
  return (
    <form class="inline" onSubmit={submit}>
      <TextField
        label="Name of a new agent"
        value={name}
        error={error}
        onChange={(typed) => {
          setName(typed);
          setError(undefined);
        }}
      />
      <button class="primary">Add agent</button>
    </form>
  );
}

function row(one: ListedRevision): ComponentChildren[] {
  const { agent, toolset, broken, status, number } = one;
  const splits = toolset.tools.filter(({ split }) => split).length;
  return [
    <a href={`#/agents/${agent}`}>
      <b>{agent}</b>
    </a>,
    <Badge text={broken ? "broken" : status} />,
    count(toolset.tools.length, "tool") + (splits > 0 ? `, ${count(splits, "split")}` : ""),
    admitted(toolset),
    <>
      Revision {number}
      <p class="hint">
        {status === "rejected" ? rejection(one) : when(one.live_at ?? one.created_at)}
      </p>
    </>,
  ];
}

function AgentList({ revisions }: { revisions: ListedRevision[] }): VNode {
  const { q = "" } = useRoute().query;
  if (revisions.length === 0) return <Welcome />;
  const found = [...Map.groupBy(revisions, ({ agent }) => agent).values()]
    .map((own) => own.find(isLive) ?? own.at(-1)!)
    .filter(({ agent, toolset }) =>
      matches(q, [agent, admitted(toolset), ...toolset.tools.map(({ use }) => use)]),
    );
  return (
    <>
      <Waiting revisions={revisions} />
      <Search path="/agents" label="Search agents" placeholder="Search by name, caller or tool" />
      {found.length > 0 ? (
        <Table
          columns={["Agent", "Status", "Tools", "Callers", "Revision"]}
          rows={found.map(row)}
        />
      ) : (
        <p class="empty">No agent matches. Try fewer words.</p>
      )}
    </>
  );
}

export function AgentsPage(): VNode {
  const current = useLoad(() => answer(api.agents.$get()), []);
  return (
    <Loaded from={current} page>
      {(revisions) => (
        <>
          <Heading
            title="Agents"
            lead={
              <>
                Each has a <Term name="toolset" />, pinned to exact versions, at its own MCP URL.
              </>
            }
          >
            <NewAgent />
          </Heading>
          <AgentList revisions={revisions} />
        </>
      )}
    </Loaded>
  );
}
