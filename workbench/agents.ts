import { html } from "hono/html";
import { refsOf, Refused } from "../shared/registry/records.ts";
import type { Shown } from "../shared/registry/toolsets.ts";
import { printable } from "../shared/util/printable.ts";
import { badge, code, count, heading, table, toolLink, traits, when } from "./parts.ts";
import { ask } from "./view.ts";
import type { Answer, Html, PageRequest } from "./view.ts";

const MAX_HISTORY = 200;

const WELCOME = html`<section class="card">
  <h2>No agent has tools yet</h2>
  <ol>
    <li>
      <a href="#/tools">Choose a tool</a>, and make a variant with only the arguments and fields
      that the job needs.
    </li>
    <li>Give it to an agent, say who may call, and publish.</li>
    <li>
      A second person approves anything private, outgoing or writing. The agent then has it, with no
      deploy.
    </li>
  </ol>
</section>`;

function waiting(revisions: Shown[]): Html[] {
  return revisions
    .filter(({ status }) => status === "pending")
    .map(
      ({ agent, number, author, note }) =>
        html`<p class="note warning">
          <a href="#/agents/${agent}/${number}">Review revision ${number} of ${agent}</a>, proposed
          by ${author}${note ? `: ${note}` : "."}
        </p>`,
    );
}

const admitted = ({ toolset: { callers, scopes } }: Shown): string =>
  [...callers, ...scopes.map((scope) => `anyone with the scope ${scope}`)].join(", ") || "nobody";

export async function agentsPage({ context }: PageRequest): Promise<Answer> {
  const current = await ask<Shown[]>(context, ["agents"]);
  const rows = current
    .filter(({ status }) => status === "live")
    .map((one) => [
      html`<a href="#/agents/${one.agent}"><b>${one.agent}</b></a>`,
      count(one.toolset.tools.length, "tool"),
      admitted(one),
      `Revision ${one.number}, ${when(one.live_at!)}`,
    ]);
  const create = html`<form class="row" data-get="toolset">
    <input
      name="agent"
      aria-label="Name of a new agent"
      placeholder="Name of a new agent"
      required
      autocomplete="off"
    />
    <button class="primary">Add agent</button>
  </form>`;
  const page = html`${heading("Agents", "Each has a toolset, pinned to exact versions, at its own MCP URL.", create)}
  ${waiting(current)}
  ${rows.length > 0 ? table(["Agent", "Tools", "Callers", "Live"], rows) : WELCOME}`;
  return { page };
}

async function liveTools({ context }: PageRequest, live: Shown): Promise<Html> {
  const { agent, toolset } = live;
  const versions = await context.store.versions(refsOf(toolset));
  const rows = toolset.tools.map(({ use, split }) => {
    const { contract } = versions.find(({ ref }) => ref === use)!;
    const { name, description } = contract.tool;
    return [
      html`<span class="name">${name}</span>
        <p class="clamp">${printable(description)}</p>`,
      [
        toolLink(use),
        split && html`<p class="hint">${split.percent}% get ${toolLink(split.use)}</p>`,
      ],
      traits(contract),
      html`<a class="button" href="#/tools/${use}/edit?agent=${agent}" aria-label="Edit ${name}"
        >Edit</a
      >`,
    ];
  });
  return html`<section class="stack">
    <h2>Live tools</h2>
    ${rows.length > 0 ? table(["Tool", "Version", "Reach", "Variant"], rows) : html`<p class="empty">It has no tools.</p>`}
    ${
      toolset.instructions &&
      html`<h3>Instructions</h3>
        ${code(toolset.instructions)}`
    }
  </section>`;
}

export async function agentPage(pageRequest: PageRequest): Promise<Answer> {
  const agent = pageRequest.params.agent!;
  const history = await ask<Shown[]>(pageRequest.context, ["agents", agent]);
  if (history.length === 0) throw new Refused(404, `There is no agent ${agent}.`);
  const live = history.find(({ status }) => status === "live");
  const lead = live
    ? html`Served at <a class="ref" href="../agents/${agent}/mcp">/agents/${agent}/mcp</a> to
        ${admitted(live)}.`
    : "Nothing is live yet.";
  const rows = history
    .slice(0, MAX_HISTORY)
    .map((one) => [
      html`<a href="#/agents/${agent}/${one.number}">Revision ${one.number}</a>`,
      badge(one.status),
      one.note,
      `${one.author}, ${when(one.created_at)}`,
      one.approver,
    ]);
  const page = html`${heading(agent, lead, html`<a class="button primary" href="#/toolset?agent=${agent}">Change toolset</a>`)}
    ${waiting(history)} ${live && (await liveTools(pageRequest, live))}
    <section class="stack">
      <h2>History</h2>
      ${table(["Revision", "Status", "Note", "Author", "Approver"], rows)}
      ${history.length > MAX_HISTORY && html`<p class="hint">The latest ${MAX_HISTORY} of ${history.length}.</p>`}
    </section>`;
  return { page };
}
