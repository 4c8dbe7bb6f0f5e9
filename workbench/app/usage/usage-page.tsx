import { useRoute } from "preact-iso/router";
import type { ComponentChildren, VNode } from "preact";
import type { Figures, ToolUsage, UsageReport } from "../../../shared/usage/types.ts";
import { answer, api } from "../api.ts";
import { useLoad } from "../hooks.ts";
import { href, replaceAddress } from "../navigation.ts";
import { Select } from "../ui/field.tsx";
import { count, matches, percent, whole } from "../ui/format.ts";
import { Heading, Loaded, Table } from "../ui/parts.tsx";
import { Search } from "../ui/search.tsx";
import { Term } from "../ui/terms.tsx";
import { Chart } from "./chart.tsx";
import { inWords } from "./error-kinds.ts";
import { Failures } from "./failures.tsx";
import { loadReport, refOf } from "./report.ts";
import { Suggestions } from "./suggestions.tsx";

const MAX_ROWS = 100;
const PERIODS: [string, string][] = [
  ["24h", "Last 24 hours"],
  ["7d", "Last 7 days"],
  ["30d", "Last 30 days"],
];

function Totals({ total }: { total: Figures }): VNode {
  const { calls, errors, errorRate, recovery, ms, tokens } = total;
  const tile = (name: ComponentChildren, figure: string, about: string): VNode => (
    <div class="card">
      <dt>{name}</dt>
      <dd class="figure">{figure}</dd>
      <dd class="hint">{about}</dd>
    </div>
  );
  return (
    <dl class="tiles">
      {tile("Calls", whole(calls), `${whole(total.cut)} with a cut result`)}
      {tile("Errors", percent(errorRate.value), errors > 0 ? inWords(total.errorsByKind) : "None")}
      {tile(
        <Term name="recovery">Recovery</Term>,
        recovery.retried > 0 ? percent(recovery.rate.value) : "–",
        `${whole(recovery.recovered)} of ${whole(recovery.retried)} next tries worked`,
      )}
      {tile("Typical time", `${whole(ms.p50)} ms`, `1 in 20 takes over ${whole(ms.p95)} ms`)}
      {tile(
        <Term name="token">Tokens sent</Term>,
        whole(tokens.sent),
        `of ${whole(tokens.raw)} in the raw answers`,
      )}
    </dl>
  );
}

function toolRow(usage: ToolUsage, since?: string): ComponentChildren[] {
  const { agent, tool, version, calls, errorRate, errorsByKind, cutRate, ms, tokens } = usage;
  const figures = [
    <>
      {percent(errorRate.value)}
      <p class="hint">{inWords(errorsByKind)}</p>
    </>,
    percent(cutRate.value),
    `${whole(ms.p50)} ms`,
    whole(tokens.sentPerCall.value),
  ];
  return [
    <>
      <a class="name" href={href("/usage", { agent, tool, since })}>
        {tool}
      </a>
      <p class="hint">
        {refOf(tool, version)}
        {!usage.live && ", no longer served"}
      </p>
    </>,
    <a href={`#/agents/${agent}`}>{agent}</a>,
    whole(calls),
    ...figures.map((figure) => (calls > 0 ? figure : "–")),
  ];
}

function Report({ report }: { report: UsageReport }): VNode {
  const { since, q = "" } = useRoute().query;
  const { total, step, suggestions, failures } = report;
  if (total.calls === 0)
    return (
      <p class="empty">No calls in this time. They show here as soon as an agent makes one.</p>
    );
  const tools = report.tools
    .filter(({ agent, tool, version }) => matches(q, [agent, tool, version]))
    .sort((a, b) => b.calls - a.calls);
  return (
    <>
      <Totals total={total} />
      <div class="pair">
        <Chart
          title={`Calls each ${step}`}
          points={total.series}
          hourly={step === "hour"}
          series={[
            { label: "All calls", key: "calls", colour: "accent" },
            { label: "Errors", key: "errors", colour: "bad" },
          ]}
        />
        <Chart
          title={`Tokens each ${step}`}
          points={total.series}
          hourly={step === "hour"}
          series={[
            { label: "Raw", key: "rawTokens", colour: "edge" },
            { label: "Sent", key: "sentTokens", colour: "accent" },
          ]}
        />
      </div>
      <Suggestions suggestions={suggestions} since={since} />
      <section class="stack">
        <h2>By tool</h2>
        <Search path="/usage" label="Search usage" placeholder="Search by tool or agent" />
        <Table
          columns={["Tool", "Agent", "Calls", "Errors", "Cut", "Typical time", "Tokens a call"]}
          rows={tools.slice(0, MAX_ROWS).map((one) => toolRow(one, since))}
        />
        {tools.length > MAX_ROWS && (
          <p class="hint">
            The {MAX_ROWS} most called of {whole(tools.length)}.
          </p>
        )}
      </section>
      {failures.length > 0 && <Failures failures={failures} since={since} />}
      <p class="hint">
        Times are in UTC. Counts are kept for {count(report.retentionDays, "day")}.
      </p>
    </>
  );
}

export function UsagePage(): VNode {
  const { query } = useRoute();
  const { agent, tool, since = "7d" } = query;
  const report = useLoad(() => loadReport({ agent, tool, since }), [agent, tool, since]);
  const revisions = useLoad(() => answer(api.agents.$get()), []).value ?? [];
  const agents = [...new Set(revisions.map((one) => one.agent))];
  const choose = (name: string) => (value: string) =>
    replaceAddress(href("/usage", { ...query, [name]: value }));
  const lead = tool ? (
    <>
      How agents fare with <span class="name">{tool}</span>.{" "}
      <a href={href("/usage", { agent, since })}>All tools</a>
    </>
  ) : (
    "How agents fare with each tool, and what to change."
  );
  return (
    <>
      <Heading title="Usage" lead={lead}>
        <Select
          label="Agent"
          value={agent ?? ""}
          onChange={choose("agent")}
          options={[["", "All agents"], ...agents]}
        />
        <Select label="Period" value={since} onChange={choose("since")} options={PERIODS} />
      </Heading>
      {report.error?.status === 404 ? (
        <p class="empty">{report.error.message}</p>
      ) : (
        <Loaded from={report}>{(loaded) => <Report report={loaded} />}</Loaded>
      )}
    </>
  );
}
