import { html } from "hono/html";
import { may } from "../shared/registry/context.ts";
import type { RegistryContext } from "../shared/registry/context.ts";
import { examine, findRevision } from "../shared/registry/toolsets.ts";
import type { Shown } from "../shared/registry/toolsets.ts";
import { revisionChanges } from "./changes.ts";
import { badge, choice, findingList, heading, needing, RESULT, when } from "./parts.ts";
import { ask } from "./view.ts";
import type { Answer, Html, PageRequest } from "./view.ts";

/** Where to go, and what to say, once the registry has taken a change. */
export function outcome({ agent, number, status }: Shown): Answer {
  if (status === "live")
    return {
      go: `agents/${agent}`,
      notice: `Revision ${number} is live. ${agent} gets it within 10 seconds.`,
    };
  const said = status === "pending" ? "waits for a second person's approval" : `is ${status}`;
  return { go: `agents/${agent}/${number}`, notice: `Revision ${number} ${said}.` };
}

function redo({ agent, number, status, rejected_by }: Shown): Html | undefined {
  if (status !== "stale" && status !== "rejected") return undefined;
  return html`<div class="card">
    <p>
      ${status === "stale" ? "Another change went live first." : `${rejected_by} rejected it.`} This
      edit is kept.
    </p>
    <a class="button primary" href="#/toolset?agent=${agent}&redo=${number}"
      >Redo it on the live toolset</a
    >
  </div>`;
}

async function decision(
  context: RegistryContext,
  revision: Shown,
  live: number,
  from: number,
): Promise<unknown> {
  const { agent, number, status, author, digest, toolset } = revision;
  const path = `agents/${agent}/${number}`;
  if (status !== "pending" && status !== "replaced") return undefined;
  // A decision is made beside the changes that it would bring, and no others.
  if (from !== live)
    return html`<p class="note">
      <a href="#/${path}">Compare with the live toolset</a> to act on it.
    </p>`;
  if (status === "replaced") {
    const button = html`<button class="primary">Roll back to revision ${number}</button>`;
    return html`<form class="card" data-post="${path}/rollback">
      <input type="hidden" name="parent" value="${live}" />
      <p>Rolling back makes the changes above, as a new revision.</p>
      ${may(context, "approve") ? button : needing(context, "edit", "Rolling back", button)}
      ${RESULT}
    </form>`;
  }
  const own = author === context.source.caller.id;
  const findings = await examine(context, agent, toolset).then(
    (examined) => findingList(examined.findings),
    (error: Error) => html`<p class="note error">${error.message}</p>`,
  );
  const reject = (text: string): Html => html`<button data-post="${path}/reject">${text}</button>`;
  const buttons = own
    ? html`<p>A second person must approve it. Send them this page's address.</p>
        ${context.source.env.TOOLMASK_LOCAL === true && html`<p class="hint">On this machine, sign out and use the key in <code>.toolmask/local-approver-key</code>.</p>`}
        ${reject("Withdraw")}`
    : needing(
        context,
        "approve",
        "Approving",
        html`<div class="row"><button class="primary">Approve</button>${reject("Reject")}</div>`,
      );
  return html`<form class="card" data-post="${path}/approve">
    <input type="hidden" name="digest" value="${digest}" />${findings} ${buttons} ${RESULT}
  </form>`;
}

export async function revisionPage({ context, params, form }: PageRequest): Promise<Answer> {
  const revision = await findRevision(context, params.agent!, Number(params.number));
  const { agent, number, status, parent, author, approver, note } = revision;
  const history = await context.store.history(agent);
  const live = history.find(({ live_at }) => live_at)?.number ?? 0;
  const from = Number(form.get("from") ?? (status === "replaced" ? live : parent));
  const before = from === 0 ? undefined : await findRevision(context, agent, from);
  const others = history.map((one) => String(one.number)).filter((one) => one !== String(number));
  const lead = html`${badge(status)} By ${author},
    ${when(revision.created_at)}${approver && `; approved by ${approver}`}.
    <a href="#/agents/${agent}">All of ${agent}</a>`;
  const compare = html`<form class="row" data-get="agents/${agent}/${number}">
    ${choice("Compare with revision", "from", others, from ? String(from) : "", "none")}<button>
      Compare
    </button>
  </form>`;
  const page = html`${heading(`${agent}, revision ${number}`, lead, compare)} ${redo(revision)}
  ${note && html`<p class="note">${note}</p>`}
  ${before && html`<p class="hint">Before is revision ${from}${from === live && ", which is live"}. After is this one.</p>`}
  ${await revisionChanges(context, before, revision)}
  ${await decision(context, revision, live, from)}`;
  return { page };
}

export async function decide({ context, params, form }: PageRequest): Promise<Answer> {
  const body = { digest: form.get("digest"), parent: Number(form.get("parent")) };
  return outcome(
    await ask(context, ["agents", params.agent!, params.number!, params.action!], body),
  );
}
