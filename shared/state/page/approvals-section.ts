import { html } from "hono/html";
import type { Html, Section, Visit } from "../../account/section.ts";
import type { Objects } from "../address.ts";
import type { Approval } from "../approval/approvals.ts";
import { decide, ownApprovals } from "../approval/decide.ts";
import type { Found } from "../approval/decide.ts";
import { shownAt } from "./shown.ts";

const STATES = { waiting: "Waiting", approved: "Approved", declined: "Declined" };
const DONE = {
  approved: "Go back to your agent, and tell it to try again.",
  declined: "The call will not run.",
  waiting: "Your answer is taken back.",
};

function buttons({ id, state }: Approval): Html {
  if (state !== "waiting") return html`<button name="withdraw" value="${id}">Undo</button>`;
  return html`<button name="approve" value="${id}" class="primary">Approve</button>
    <button name="decline" value="${id}">Decline</button>`;
}

/** Each part has a box of its own, so that text from the model cannot pass for another part. */
function card(approval: Approval): Html {
  const { id, server, question, state, until } = approval;
  const minutes = Math.ceil((until - Date.now()) / 60_000);
  return html`<article class="card" aria-labelledby="tool-${id}">
    <header>
      <h2 id="tool-${id}">
        <code>${question.tool}</code> <span class="hint words">on ${server}</span>
      </h2>
      <span class="state ${state}">${STATES[state]}</span>
    </header>
    ${question.warning && html`<p class="notice warn words">${question.warning}</p>`}
    ${question.prompt && html`<p class="prompt words">${question.prompt}</p>`}
    <h3>Exact arguments</h3>
    <pre class="words">${question.arguments}</pre>
    <footer>
      ${buttons(approval)}
      <span class="hint">For one call. Expires in ${minutes} min.</span>
    </footer>
  </article>`;
}

export function approvalsSection(objects: Objects): Section {
  const approvalsAt = async (visit: Visit): Promise<Found[]> =>
    (await Promise.all((await shownAt(objects, visit)).map(ownApprovals))).flat();
  const answering =
    (state: Approval["state"]): Section["actions"][string] =>
    async (visit, id) => {
      const end = await decide(await approvalsAt(visit), id, state);
      return "problem" in end ? { text: end.problem, failed: true } : { text: DONE[state] };
    };
  return {
    async render(visit) {
      const cards = (await approvalsAt(visit)).map(({ approval }) => card(approval));
      const none = html`<p class="empty">
        No call is waiting for you. If you expected one, it has run or expired.
      </p>`;
      return html`<section>
        <h1 tabindex="-1">Calls to approve</h1>
        ${cards.length > 0 ? cards : none}
      </section>`;
    },
    actions: {
      approve: answering("approved"),
      decline: answering("declined"),
      withdraw: answering("waiting"),
    },
  };
}
