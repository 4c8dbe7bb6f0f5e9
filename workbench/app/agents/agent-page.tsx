import { useRoute } from "preact-iso/router";
import type { ComponentChildren, VNode } from "preact";
import { printable } from "../../../shared/util/printable.ts";
import { ApiError } from "../api.ts";
import { useLoad } from "../hooks.ts";
import { href } from "../navigation.ts";
import { when } from "../ui/format.ts";
import { Badge, Code, Heading, Loaded, Table, ToolLink, Traits } from "../ui/parts.tsx";
import { Term } from "../ui/terms.tsx";
import { loadReport } from "../usage/report.ts";
import { Suggestions } from "../usage/suggestions.tsx";
import { loadCatalog } from "./catalog.ts";
import type { Catalog } from "./catalog.ts";
import { Connect } from "./connect.tsx";
import { admitted, historyOf, isLive, rejection, Waiting } from "./revisions.tsx";
import type { ListedRevision } from "./revisions.tsx";
import { Split, StartSplit } from "./split.tsx";

const MAX_HISTORY = 200;

function LiveTools({ live, catalog }: { live: ListedRevision; catalog: Catalog }): VNode {
  const { agent, toolset } = live;
  const rows = toolset.tools.map(({ use, split }) => {
    const { contract, state } = catalog.find(use);
    const { name, description } = contract.tool;
    return [
      <>
        <span class="name">{name}</span>
        <p class="clamp">{printable(description)}</p>
      </>,
      <>
        <ToolLink to={use} /> {state !== "ok" && <Badge text={state} />}
        {split && (
          <p class="hint">
            {split.percent}% get <ToolLink to={split.use} />
          </p>
        )}
      </>,
      <Traits contract={contract} />,
      <a class="button" href={href(`/tools/${use}/edit`, { agent })} aria-label={`Edit ${name}`}>
        Edit
      </a>,
    ];
  });
  return (
    <section class="stack">
      <h2>Live tools</h2>
      {rows.length > 0 ? (
        <Table columns={["Tool", "Version", "Reach", "Change"]} rows={rows} />
      ) : (
        <p class="empty">It has no tools.</p>
      )}
      {toolset.instructions && (
        <>
          <h3>Instructions</h3>
          <Code value={toolset.instructions} />
        </>
      )}
    </section>
  );
}

function History({ history }: { history: ListedRevision[] }): VNode {
  const row = (one: ListedRevision): ComponentChildren[] => [
    <a href={`#/agents/${one.agent}/${one.number}`}>Revision {one.number}</a>,
    <Badge text={one.status} />,
    one.note,
    `${one.author}, ${when(one.created_at)}`,
    one.status === "rejected" ? rejection(one) : one.approver && `${one.approver} approved it.`,
  ];
  return (
    <section class="stack">
      <h2>History</h2>
      <Table
        columns={["Revision", "Status", "Note", "Author", "Decision"]}
        rows={history.slice(0, MAX_HISTORY).map(row)}
      />
      {history.length > MAX_HISTORY && (
        <p class="hint">
          The latest {MAX_HISTORY} of {history.length}.
        </p>
      )}
    </section>
  );
}

function Agent({ history, catalog }: { history: ListedRevision[]; catalog: Catalog }): VNode {
  const { agent } = history[0]!;
  const live = history.find(isLive);
  // The usage page says why there is no report. Here, suggestions are only an extra.
  const report = useLoad(() => loadReport({ agent }), [live?.number]).value;
  return (
    <>
      <Heading
        title={agent}
        lead={
          live ? (
            <>
              <Term name="revision">Revision</Term> {live.number} is served to{" "}
              {admitted(live.toolset)}.
            </>
          ) : (
            "Nothing is live yet."
          )
        }
      >
        <a class="button" href={href("/usage", { agent })}>
          See usage
        </a>
        <a class="button primary" href={href("/toolset", { agent })}>
          Change toolset
        </a>
      </Heading>
      {live?.broken && (
        <p class="note error">
          <b>This agent is broken, and its calls fail.</b> {live.broken} Change its toolset, or ask
          a developer to deploy what it lacks.
        </p>
      )}
      <Waiting revisions={history} />
      {live && (
        <>
          <Connect agent={agent} />
          {live.toolset.tools.map(
            ({ use, split }) =>
              split && (
                <Split key={use} use={use} split={split} history={history} catalog={catalog} />
              ),
          )}
          <LiveTools live={live} catalog={catalog} />
          <StartSplit live={live} catalog={catalog} />
        </>
      )}
      {report && report.suggestions.length > 0 && <Suggestions suggestions={report.suggestions} />}
      <History history={history} />
    </>
  );
}

export function AgentPage(): VNode {
  const agent = useRoute().params.agent!;
  const loading = useLoad(async () => {
    const [history, catalog] = await Promise.all([historyOf(agent), loadCatalog()]);
    if (history.length === 0) throw new ApiError(404, `There is no agent ${agent}.`);
    return { history, catalog };
  }, []);
  return (
    <Loaded from={loading} page>
      {(loaded) => <Agent {...loaded} />}
    </Loaded>
  );
}
