import { html } from "hono/html";
import { audit } from "../../server/audit.ts";
import { printable } from "../../util/printable.ts";
import type { Records } from "../records.ts";
import type { Html, Section } from "./section.ts";

type Summary = ReturnType<Records["summary"]>;

function row(what: string, tool: string): Html {
  return html`<li>
    ${printable(what)} <span class="hint">from <code>${tool}</code></span>
  </li>`;
}

function readList({ seen, origins }: Summary): Html {
  const rows = Object.entries(seen).flatMap(([label, first]) => {
    // Sending is recorded too, and is no reading.
    if (label === "egress") return [];
    if (label === "untrusted") return row("Text that outsiders can write", first);
    if (label !== "private") return row(`Data labelled ${label}`, first);
    return origins.map(({ tool, audience }) =>
      row(audience ? `Private data of ${JSON.stringify(audience)}` : "Private data", tool),
    );
  });
  return rows.length > 0
    ? html`<ul>
        ${rows}
      </ul>`
    : html`<p>Nothing that closes a tool.</p>`;
}

export const conversationSection: Section = {
  async render({ ask }) {
    return html`<section>
      <h1>What this conversation has read</h1>
      <div class="card">
        ${readList(await ask<Summary>("show"))}
        <p class="hint">
          Starting afresh opens closed tools again, and forgets saved values and approvals.
          <strong>Move to a new chat first:</strong> in the old one, the model still knows what it
          read and could send it out.
        </p>
        <footer><button name="reset">Start afresh</button></footer>
      </div>
    </section>`;
  },
  actions: {
    async reset({ config, source, ask }) {
      await ask("reset", [], 10_000);
      audit(config, { event: "reset", caller: source.caller.id, outcome: "ok" }, source);
      return { text: "The conversation starts afresh. Go on in a new chat." };
    },
  },
};
