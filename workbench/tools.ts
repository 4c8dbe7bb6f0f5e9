import { html } from "hono/html";
import { printable } from "../shared/util/printable.ts";
import { badge, count, heading, table, toolLink, traits } from "./parts.ts";
import { ask, families, textIn } from "./view.ts";
import type { Answer, Html, Listed, PageRequest } from "./view.ts";

const PAGE = 50;

function row([latest, ...older]: Listed[]): unknown[] {
  const { ref, contract, definition, state, tokens } = latest!;
  return [
    html`${toolLink(ref)}
      ${older.length > 0 && html`<span class="hint">and ${older.length} older</span>`}
      <p class="clamp">${printable(contract.tool.description.slice(0, 300))}</p>`,
    [
      { deployed: "base", narrow: "variant", combine: "combined", collection: "collection" }[
        definition.kind
      ],
      state !== "ok" && badge(state),
    ],
    traits(contract),
    tokens,
  ];
}

async function results({ context, form }: PageRequest): Promise<Html> {
  const q = textIn(form, "q");
  const words = q.toLowerCase().split(/\s+/);
  const matches = ({ ref, contract: { tool, labels, effect } }: Listed): boolean => {
    const text = [ref, tool.name, tool.description, effect, ...labels].join(" ").toLowerCase();
    return words.every((word) => text.includes(word));
  };
  const found = [
    ...families((await ask<Listed[]>(context, ["versions"])).filter(matches)).values(),
  ];
  if (found.length === 0) {
    const advice = q
      ? "No tool matches. Try fewer words."
      : "This gateway has no masks yet. Add one to its serve({ masks }), and deploy it.";
    return html`<p class="empty">${advice}</p>`;
  }
  const last = Math.ceil(found.length / PAGE);
  const page = Math.min(Math.max(Math.trunc(Number(form.get("page"))) || 1, 1), last);
  const link = (to: number, text: string): Html =>
    html`<a class="button" href="#/tools?q=${encodeURIComponent(q)}&page=${to}">${text}</a>`;
  return html`<p class="hint">
      ${count(found.length, "tool")}${last > 1 && `, page ${page} of ${last}`}
    </p>
    <div aria-live="off">
      ${table(["Tool", "Kind", "Reach", "Tokens (est.)"], found.slice((page - 1) * PAGE, page * PAGE).map(row))}
    </div>
    <div class="row">
      ${page > 1 && link(page - 1, "Previous")} ${page < last && link(page + 1, "Next")}
    </div>`;
}

export async function toolsPage(pageRequest: PageRequest): Promise<Answer> {
  const page = html`${heading("Tools", "A base is deployed code. A variant narrows one, and needs no deploy.")}
    <form class="stack" role="search" data-get="tools" data-live="tools">
      <input
        type="search"
        name="q"
        value="${pageRequest.form.get("q")}"
        aria-label="Search tools"
        placeholder="Search by name, description or label"
        autocomplete="off"
      />
      <div class="live stack" aria-live="polite">${await results(pageRequest)}</div>
    </form>`;
  return { page };
}

export async function searchTools(pageRequest: PageRequest): Promise<Answer> {
  return { part: await results(pageRequest) };
}
