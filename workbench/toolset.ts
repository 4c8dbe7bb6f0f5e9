import { html } from "hono/html";
import * as v from "valibot";
import type { RegistryContext } from "../shared/registry/context.ts";
import { AgentName, Refused } from "../shared/registry/records.ts";
import type { Toolset, Version } from "../shared/registry/records.ts";
import { findRevision } from "../shared/registry/toolsets.ts";
import type { Examined } from "../shared/registry/toolsets.ts";
import {
  area,
  choice,
  count,
  findingList,
  heading,
  input,
  needing,
  RESULT,
  tick,
  tokens,
  traits,
} from "./parts.ts";
import { outcome } from "./revision.ts";
import { EMPTY, redone, toolsetIn, withTool } from "./toolset-edits.ts";
import { ask, families, textIn } from "./view.ts";
import type { Answer, Html, PageRequest } from "./view.ts";

interface Catalog {
  versions: Version[];
  find(this: void, ref: string): Version;
  nameOf(this: void, ref: string): string;
}

async function catalogOf({ store }: RegistryContext): Promise<Catalog> {
  const versions = [...families(await store.versions()).values()].flat();
  const byRef = new Map(versions.map((one) => [one.ref, one]));
  const find = (ref: string): Version => {
    if (!byRef.has(ref)) throw new Refused(404, `There is no version ${ref}.`);
    return byRef.get(ref)!;
  };
  return { versions, find, nameOf: (ref) => find(ref).contract.tool.name };
}

function agentIn(form: URLSearchParams): string {
  const { success, output, issues } = v.safeParse(AgentName, textIn(form, "agent"));
  if (success) return output;
  throw new Refused(400, `An agent's name ${issues[0].message}, and start with a letter.`);
}

async function checks(context: RegistryContext, agent: string, toolset: Toolset): Promise<Html> {
  const report = await ask<Examined>(context, ["agents", agent, "preview"], toolset);
  const total = report.tokens.reduce((sum, { masked }) => sum + masked, 0);
  const closed = toolset.callers.length + toolset.scopes.length === 0;
  return html`<header>
      <h2>${count(toolset.tools.length, "tool")}</h2>
      ${tokens(total)}
    </header>
    ${findingList(report.findings)}
    ${closed && html`<p class="note warning">Nobody may call it yet. Name a caller or a scope.</p>`}
    ${report.sensitive && context.approval !== "never" && html`<p class="note">It has a private, egress or writing tool, so a second person must approve.</p>`}`;
}

async function editor(
  { context, form }: PageRequest,
  catalog: Catalog,
  toolset: Toolset,
  parent: number,
): Promise<Answer> {
  const agent = agentIn(form);
  const { versions, find, nameOf } = catalog;
  const entry = ({ use, split }: Toolset["tools"][number], at: number): Html => {
    const name = nameOf(use);
    const alike = versions.map(({ ref }) => ref).filter((ref) => nameOf(ref) === name);
    return html`<div class="argument" role="group" aria-label="${name}">
      ${tick(html`<span class="name">${name}</span> ${traits(find(use).contract)}`, "keep", String(at), true)}
      <div class="if-on row">
        ${choice("Version", `use:${at}`, alike, use)}
        ${
          alike.length > 1 &&
          html`${choice("Split with", `split:${at}`, alike, split?.use, "no split")}
            <label
              >Its share, %
              <input
                type="number"
                name="percent:${at}"
                min="1"
                max="99"
                value="${split?.percent ?? 10}"
            /></label>`
        }
      </div>
    </div>`;
  };
  const offered = [...families(versions).values()].map(([latest]) => latest!.ref);
  const checked = await checks(context, agent, toolset).catch(
    (error: Error) => html`<p class="note error">${error.message}</p>`,
  );
  const page = html`${heading(`Toolset of ${agent}`, parent ? `Your changes go on top of revision ${parent}.` : "A new agent.")}
    <form novalidate class="editor" data-post="toolset" data-live="toolset/preview">
      <input type="hidden" name="agent" value="${agent}" /><input
        type="hidden"
        name="parent"
        value="${parent}"
      />
      <!-- Enter in a field presses the first button, so that one does nothing. -->
      <button hidden disabled></button>
      <div class="stack">
        <fieldset>
          <legend>Tools</legend>
          ${toolset.tools.map(entry)}
          <div class="row">
            ${choice("Tool to add", "add", offered, "", "Choose a tool")}
            <button data-post="toolset/add" ${form.has("add") && "autofocus"}>Add</button>
          </div>
        </fieldset>
        <fieldset>
          <legend>Who may call it</legend>
          <div class="pair">
            ${area("Callers, one a line", "callers", toolset.callers.join("\n"), `A key's name, such as ${context.source.caller.id}`)}
            ${area("Or anyone with a scope, one a line", "scopes", toolset.scopes.join("\n"))}
          </div>
        </fieldset>
        <fieldset>
          <legend>Guidance</legend>
          ${area("Instructions for the model on the tools as a set", "instructions", toolset.instructions)}
        </fieldset>
      </div>
      <div class="card side">
        <div class="live stack" aria-live="polite">${checked}</div>
        ${input("Note", "note", textIn(form, "note"), "Why, for the history")}
        ${needing(context, "edit", "Publishing", html`<button class="primary">Publish</button>`)}
        ${RESULT}
      </div>
    </form>`;
  return { page };
}

export async function toolsetPage(pageRequest: PageRequest): Promise<Answer> {
  const { context, form } = pageRequest;
  const agent = agentIn(form);
  const [catalog, live] = await Promise.all([catalogOf(context), context.store.live(agent)]);
  let toolset = live?.toolset ?? EMPTY;
  if (form.has("redo")) {
    const mine = await findRevision(context, agent, Number(form.get("redo")));
    const parent = await context.store.revision(agent, mine.parent);
    toolset = redone(parent?.toolset ?? EMPTY, mine.toolset, toolset, catalog.nameOf);
    form.set("note", mine.note);
  }
  const use = textIn(form, "use");
  if (use) toolset = withTool(toolset, use, catalog.nameOf, textIn(form, "replace"));
  return editor(pageRequest, catalog, toolset, live?.number ?? 0);
}

export async function addTool(pageRequest: PageRequest): Promise<Answer> {
  const { context, form } = pageRequest;
  const use = textIn(form, "add");
  if (!use) throw new Refused(400, "Choose a tool to add.");
  const catalog = await catalogOf(context);
  const toolset = withTool(toolsetIn(form), use, catalog.nameOf);
  const answer = await editor(pageRequest, catalog, toolset, Number(form.get("parent")));
  return { ...answer, notice: `Added ${use}. It is not published yet.` };
}

export async function previewToolset({ context, form }: PageRequest): Promise<Answer> {
  return { part: await checks(context, agentIn(form), toolsetIn(form)) };
}

export async function publish({ context, form }: PageRequest): Promise<Answer> {
  const agent = agentIn(form);
  if (textIn(form, "add"))
    throw new Refused(400, `${textIn(form, "add")} is chosen but not added. Press Add first.`);
  const change = {
    toolset: toolsetIn(form),
    parent: Number(form.get("parent")),
    note: textIn(form, "note"),
  };
  try {
    return outcome(await ask(context, ["agents", agent], change));
  } catch (error) {
    if (!(error instanceof Refused && "number" in error.more)) throw error;
    return { go: `agents/${agent}/${String(error.more.number)}`, notice: error.message };
  }
}
