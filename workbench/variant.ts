import { html } from "hono/html";
import type { NarrowSpec } from "../shared/compose/narrow/spec.ts";
import { Refused } from "../shared/registry/records.ts";
import type { Spec } from "../shared/registry/records.ts";
import type { Preview } from "../shared/registry/versions.ts";
import { canonical } from "../shared/schema/canonical.ts";
import { toolCard } from "./card.ts";
import { asTyped } from "./fields.ts";
import {
  area,
  findingList,
  heading,
  input,
  needing,
  RESULT,
  tick,
  tokens,
  toolLink,
} from "./parts.ts";
import { argumentRows, editedSpec, fieldRows, nextVersion, otherOptions } from "./variant-spec.ts";
import type { ArgumentRow } from "./variant-spec.ts";
import { ask, families, idOf, textIn } from "./view.ts";
import type { Answer, Html, Listed, PageRequest } from "./view.ts";

interface Start {
  from: Listed;
  base: Listed;
  spec: NarrowSpec;
}

/** A variant is edited over its own base, so that it can gain what it had left out. */
async function startOf({ context, params }: PageRequest): Promise<Start> {
  const from = await ask<Listed>(context, ["versions", params.ref!]);
  const { definition } = from;
  if (definition.kind !== "narrow") return { from, base: from, spec: {} };
  return { from, base: await ask(context, ["versions", definition.base]), spec: definition.spec };
}

async function draft(
  { context }: PageRequest,
  { from, base }: Start,
  spec: NarrowSpec,
): Promise<Preview & { definition: Spec; ref: string }> {
  const definition = { kind: "narrow", base: base.ref, spec } as const;
  const preview = await ask<Preview>(context, ["preview"], definition);
  const { name } = preview.contract.tool;
  let id = from !== base && name === from.contract.tool.name ? idOf(from.ref) : name;
  // A deployed mask's next versions are for its code to take.
  if ([...context.deployed.keys()].some((ref) => idOf(ref) === id)) id += "_variant";
  const refs = (await context.store.refs()).map((ref) => ({ ref }));
  const [latest] = await context.store.versions([families(refs).get(id)?.[0]?.ref ?? ""]);
  const ref = `${id}@${latest ? nextVersion(latest, preview.contract) : "1.0.0"}`;
  return { ...preview, definition, ref };
}

async function previewOf(pageRequest: PageRequest, start: Start, spec: NarrowSpec): Promise<Html> {
  const { contract, findings, ref, tokens: size } = await draft(pageRequest, start, spec);
  return html`<div aria-live="off">
      ${toolCard("What the model sees", contract, html`${tokens(size)}<span class="hint">, from ${start.base.tokens}</span>`)}
    </div>
    ${findingList(findings)}
    <p class="hint">Suggested version: <b class="ref">${ref}</b></p>`;
}

function argumentControls({ path, type, required, schema, own, shown }: ArgumentRow): Html {
  const label = html`<code>${path}</code>
    <span class="hint">${type}${required && ", required"}</span>`;
  const filled = own.system ? `The system argument ${own.system}` : required ? "Required" : "None";
  return html`<div class="argument" role="group" aria-label="${path}">
    ${tick(label, "argument", path, shown)}
    <div class="if-on">
      ${input("Shown as", `name:${path}`, own.name ?? path)}
      ${area("Help for the model", `description:${path}`, own.description ?? schema.description)}
    </div>
    <div class="if-off">${area("Fixed value", `fixed:${path}`, asTyped(own.fixed), filled)}</div>
  </div>`;
}

export async function variantPage(pageRequest: PageRequest): Promise<Answer> {
  const start = await startOf(pageRequest);
  const { from, base, spec } = start;
  const { contract } = base;
  const all = argumentRows(contract, spec);
  const fields = fieldRows(contract, spec);
  const others = otherOptions(contract, spec);
  const hasOthers = Object.keys(others).length > 0;
  const lead = html`It narrows ${toolLink(base.ref)}. No agent changes until its toolset gets the
  new version.`;
  const page = html`${heading(from === base ? `Make a variant of ${from.ref}` : `Edit ${from.ref}`, lead)}
    <form class="editor" data-post="tools/${from.ref}/edit" data-live="tools/${from.ref}/preview">
      <input type="hidden" name="agent" value="${pageRequest.form.get("agent")}" />
      <div class="stack">
        <fieldset>
          <legend>Words</legend>
          ${input("Tool name", "name", spec.name ?? contract.tool.name)}
          ${area("Description", "description", spec.description ?? contract.tool.description)}
        </fieldset>
        <fieldset>
          <legend>Arguments that the model sets</legend>
          ${all.length > 0 ? all.map(argumentControls) : html`<p class="hint">It takes none.</p>`}
        </fieldset>
        <fieldset>
          <legend>Fields that it returns</legend>
          ${fields.length > 1 && html`<div class="row small"><button type="button" data-tick="all">Tick all</button><button type="button" data-tick="none">Tick none</button></div>`}
          <div class="ticks">
            ${fields.map(({ path, on }) => tick(html`<code>${path}</code>`, "field", path, on))}
          </div>
          ${fields.length === 0 && html`<p class="hint">The base declares none. Set <code>pick</code> or <code>sections</code> under Other options.</p>`}
        </fieldset>
        <details ${hasOthers && "open"}>
          <summary>Other options</summary>
          ${area("As JSON. Guards, limits and nested arguments are kept as they are.", "others", hasOthers ? JSON.stringify(others, null, 2) : "", '{ "budget": 2000 }')}
        </details>
      </div>
      <div class="stack side">
        <div class="live stack" aria-live="polite">
          ${await previewOf(pageRequest, start, spec)}
        </div>
        ${input("Version", "ref", "", "The suggested one")}
        ${needing(pageRequest.context, "edit", "Saving", html`<button class="primary">Save version</button>`)}
        ${RESULT}
      </div>
    </form>`;
  return { page };
}

export async function previewVariant(pageRequest: PageRequest): Promise<Answer> {
  const start = await startOf(pageRequest);
  const spec = editedSpec(start.base.contract, start.spec, pageRequest.form);
  return { part: await previewOf(pageRequest, start, spec) };
}

export async function saveVariant(pageRequest: PageRequest): Promise<Answer> {
  const { context, form } = pageRequest;
  const start = await startOf(pageRequest);
  const spec = editedSpec(start.base.contract, start.spec, form);
  const typed = textIn(form, "ref");
  if (!typed && canonical(spec) === canonical(start.spec))
    throw new Refused(422, "Nothing has changed, so there is no new version to save.");
  const { definition, ref: suggested } = await draft(pageRequest, start, spec);
  const ref = /^\d/.test(typed) ? `${idOf(suggested)}@${typed}` : typed || suggested;
  await ask(context, ["versions", ref], { definition }, "PUT");
  const agent = textIn(form, "agent");
  if (!agent) return { go: `tools/${ref}`, notice: `Saved ${ref}. No agent has it yet.` };
  const query = new URLSearchParams({ agent, use: ref, replace: start.from.ref });
  return {
    go: `toolset?${query.toString()}`,
    notice: `Saved ${ref}. Publish to give it to ${agent}.`,
  };
}
