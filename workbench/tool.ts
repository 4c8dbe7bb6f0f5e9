import { html } from "hono/html";
import { definitionTokens } from "../shared/check/tokens.ts";
import type { RegistryContext } from "../shared/registry/context.ts";
import { basesOf, refsOf } from "../shared/registry/records.ts";
import type { Shown } from "../shared/registry/toolsets.ts";
import { storedMask } from "../shared/registry/versions.ts";
import type { PinnedTool } from "../shared/upstreams/mcp/pinned-tool.ts";
import { toolCard } from "./card.ts";
import { versionChanges } from "./changes.ts";
import {
  badge,
  choice,
  code,
  folded,
  heading,
  needing,
  table,
  tokens,
  toolLink,
  traits,
  when,
} from "./parts.ts";
import { tryForm } from "./try.ts";
import { ask, families, idOf } from "./view.ts";
import type { Answer, Html, Listed, PageRequest } from "./view.ts";

/** What stands under a version: its base, the third party's tools, or else its operations. */
async function rawSide(
  context: RegistryContext,
  { ref, definition, contract }: Listed,
): Promise<Html> {
  if ("base" in definition) {
    const base = await ask<Listed>(context, ["versions", definition.base]);
    return toolCard(html`Base ${toolLink(base.ref)}`, base.contract, tokens(base.tokens), contract);
  }
  const operations = context.deployed.get(ref)?.operations ?? [];
  const pinned = operations.filter((one): one is PinnedTool => "definition" in one);
  const cards = pinned.map(
    ({ tool: name, definition: { description, inputSchema, outputSchema } }) => {
      const tool = { name, description, inputSchema };
      return toolCard(
        "Raw",
        { tool, output: outputSchema },
        tokens(definitionTokens(name, tool)),
        contract,
      );
    },
  );
  if (cards.length > 0) return html`<div class="stack">${cards}</div>`;
  return html`<section class="card">
    <header><h2>Raw</h2></header>
    <p class="hint">There is no raw tool definition to compare. It calls:</p>
    <ul class="plain">
      ${basesOf(definition).map((base) => html`<li>${toolLink(base)}</li>`)}
      ${operations.map(({ name, effect }) => html`<li><code>${name}</code> ${badge(effect)}</li>`)}
    </ul>
  </section>`;
}

function giveForm(ref: string, agents: Shown[]): Html {
  const names = [...new Set(agents.map(({ agent }) => agent))];
  return html`<form class="row" data-get="toolset">
    <input type="hidden" name="use" value="${ref}" />
    <label
      >Agent
      <input name="agent" list="agents" required autocomplete="off" placeholder="Existing or new"
    /></label>
    <datalist id="agents">${names.map((name) => html`<option value="${name}"></option>`)}</datalist>
    <button>Give it this tool</button>
  </form>`;
}

export async function toolPage({ context, params }: PageRequest): Promise<Answer> {
  const version = await ask<Listed>(context, ["versions", params.ref!]);
  const { ref, contract, definition, state } = version;
  const agents = await ask<Shown[]>(context, ["agents"]);
  const users = agents.filter(
    ({ status, toolset }) => status === "live" && refsOf(toolset).includes(ref),
  );
  const refs = (await context.store.refs()).filter((one) => idOf(one) === idOf(ref));
  const family = families(await context.store.versions(refs)).get(idOf(ref))!;
  const mask = await storedMask(context, ref).catch((error: Error) => error);
  const actions = html`<a class="button" href="#/graph?node=${encodeURIComponent(`mask:${ref}`)}"
      >Who is affected?</a
    >
    <a class="button primary" href="#/tools/${ref}/edit"
      >${definition.kind === "narrow" ? "Edit as a new version" : "Make a variant"}</a
    >`;
  const page = html`${heading(ref, [traits(contract), ` By ${version.author}, ${when(version.created_at)}`], actions)}
    ${state === "changed" && html`<p class="note warning">Its deployed code no longer matches this record. Raise its version in the code.</p>`}
    <div class="pair">
      ${await rawSide(context, version)} ${toolCard("Masked", contract, tokens(version.tokens))}
    </div>
    <p class="hint">Tokens are estimates, over the name, description and input schema.</p>
    <section class="card">
      <h2>Try a call</h2>
      ${mask instanceof Error ? html`<p class="note error">${mask.message}</p>` : needing(context, "try", "A call", tryForm(context, version, mask))}
    </section>
    <div class="pair">
      <section class="card">
        <h2>Agents that have it</h2>
        <p class="row">
          ${users.length > 0 ? users.map(({ agent }) => html`<a href="#/agents/${agent}">${agent}</a>`) : "None yet."}
        </p>
        ${giveForm(ref, agents)}
      </section>
      <section class="card">
        <h2>Versions</h2>
        ${table(
          ["Version", "Saved", "Changes"],
          family.map((one) => [
            toolLink(one.ref),
            `${one.author}, ${when(one.created_at)}`,
            one.ref === ref
              ? "This one"
              : html`<a href="#/tools/${ref}/compare?with=${encodeURIComponent(one.ref)}"
                  >Compare</a
                >`,
          ]),
        )}
        ${definition.kind !== "deployed" && folded("Spec", code(definition))}
      </section>
    </div>`;
  return { page };
}

export async function comparePage({ context, params, form }: PageRequest): Promise<Answer> {
  const ref = params.ref!;
  const other = form.get("with") ?? ref;
  const refs = (await context.store.refs()).filter(
    (one) => idOf(one) === idOf(ref) || one === other,
  );
  const page = html`${heading(
    "Compare versions",
    html`From ${toolLink(other)} to ${toolLink(ref)}.`,
    html`<form class="row" data-get="tools/${ref}/compare">
      ${choice("From", "with", refs, other)}<button>Compare</button>
    </form>`,
  )}
  ${await versionChanges(context, other, ref)}`;
  return { page };
}
