import { html } from "hono/html";
import type { Html, Section } from "../../account/section.ts";
import { byTool } from "../../policy/taint-prompts.ts";
import { audit } from "../../server/audit.ts";
import { printable } from "../../util/printable.ts";
import type { Objects } from "../address.ts";
import type { Records } from "../records.ts";
import { shownAt } from "./shown.ts";
import type { Shown } from "./shown.ts";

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
    return byTool(origins).map(([tool, audiences]) =>
      row(audiences ? `Private data of ${audiences}` : "Private data", tool),
    );
  });
  return rows.length > 0
    ? html`<ul>
        ${rows}
      </ul>`
    : html`<p>Nothing that closes a tool.</p>`;
}

async function card({ ask, ref, title }: Shown): Promise<Html> {
  return html`<div class="card">
    ${title && html`<h2>${title}</h2>`} ${readList(await ask<Summary>("show"))}
    <footer><button name="reset" value="${ref}">Start afresh</button></footer>
  </div>`;
}

export function conversationSection(objects: Objects): Section {
  return {
    async render(visit) {
      const cards = await Promise.all((await shownAt(objects, visit)).map(card));
      if (cards.length === 0) return undefined;
      return html`<section>
        <h1>What ${visit.ref ? "this conversation has" : "your conversations have"} read</h1>
        <p class="hint">
          Starting afresh opens closed tools again, and forgets saved values and approvals.
          <strong>Move to a new chat first:</strong> in the old one, the model still knows what it
          read and could send it out.
        </p>
        ${cards}
      </section>`;
    },
    actions: {
      async reset(visit, ref) {
        const { config, source } = visit;
        const shown = (await shownAt(objects, visit)).find((one) => one.ref === ref);
        if (!shown) return { text: "This conversation is no longer listed.", failed: true };
        await shown.ask("reset", [], 10_000);
        audit(config, { event: "reset", caller: source.caller.id, outcome: "ok" }, source);
        return { text: "The conversation starts afresh. Go on in a new chat." };
      },
    },
  };
}
