import { html } from "hono/html";
import type { RegistryContext } from "../shared/registry/context.ts";
import type { Revision, Version } from "../shared/registry/records.ts";
import { content, contentDifferences } from "../shared/registry/toolsets.ts";
import { findVersion } from "../shared/registry/versions.ts";
import { canonical } from "../shared/schema/canonical.ts";
import { differences } from "../shared/schema/diff.ts";
import type { Difference } from "../shared/schema/diff.ts";
import { printable } from "../shared/util/printable.ts";
import { argumentsIn, asTyped, fieldsIn } from "./fields.ts";
import { badge, folded, table } from "./parts.ts";
import { ask } from "./view.ts";
import type { Html } from "./view.ts";

type Fact = [label: string, value: unknown];

async function factsOf(context: RegistryContext, ref: string): Promise<Fact[]> {
  const { contract, definition }: Version = await findVersion(context, ref);
  const { tool } = contract;
  const under = Object.entries(await context.store.definitions([ref])).filter(
    ([one]) => one !== ref,
  );
  const options = Object.entries(definition.kind === "deployed" ? {} : definition.spec);
  const told = ["name", "description", fieldsIn(contract).length > 0 && "pick"];
  return [
    ["Version", ref],
    ["Name", tool.name],
    ["Description", tool.description],
    ...argumentsIn(tool).map(({ path, type, required, schema }): Fact => {
      const { description, type: _, ...limits } = schema;
      const rest = Object.keys(limits).length > 0 && canonical(limits);
      const lines = [required ? `${type}, required` : type, description, rest];
      return [`Argument ${path}`, lines.filter(Boolean).join("\n")];
    }),
    ...fieldsIn(contract).map(({ path, type }): Fact => [`Returns ${path}`, type]),
    ["Reach", [contract.effect, ...contract.labels].join(", ")],
    ["Needs scopes", contract.scopes.join(", ")],
    ["Asks a person", contract.confirms ? "yes" : ""],
    // Fixed values and error prompts show in no list, but reach the upstream and the model.
    ...options
      .filter(([key]) => !told.includes(key))
      .map(([key, value]): Fact => [`Option ${key}`, value]),
    ...under.map(([base, one]): Fact => [
      `Built on ${base}`,
      one.kind === "deployed" ? "deployed code" : one,
    ]),
  ];
}

/** The text, with the words between its first and last difference from `other` marked. */
function marked(text: string, other: string, added: boolean): Html {
  const [words, others] = [text, other].map((one) => printable(one).split(/(\s+)/)) as [
    string[],
    string[],
  ];
  const most = Math.min(words.length, others.length);
  let start = 0;
  let end = 0;
  while (start < most && words[start] === others[start]) start++;
  while (start + end < most && words.at(-1 - end) === others.at(-1 - end)) end++;
  const changed = words.slice(start, words.length - end).join("");
  const middle = changed && (added ? html`<ins>${changed}</ins>` : html`<del>${changed}</del>`);
  const parts = [words.slice(0, start), middle, words.slice(words.length - end)];
  return text ? html`<span class="words">${parts}</span>` : html`<span class="hint">none</span>`;
}

function changeTable(before: Fact[], after: Fact[]): Html | undefined {
  const [was, now] = [new Map(before), new Map(after)];
  const rows = [...new Set([...now.keys(), ...was.keys()])].flatMap((label) => {
    const [old, next] = [asTyped(was.get(label)), asTyped(now.get(label))];
    return old === next
      ? []
      : [[printable(label), marked(old, next, false), marked(next, old, true)]];
  });
  return rows.length > 0
    ? html`<div class="changes">${table(["What", "Before", "After"], rows)}</div>`
    : undefined;
}

/** Under the readable tables stands the registry's own diff, which leaves nothing out. */
function withAll(tables: unknown[], all: Difference[]): Html {
  const side = (key: "before" | "after"): Fact[] =>
    all.map((one) => [one.path.join(" › "), JSON.stringify(one[key])]);
  const exact = changeTable(side("before"), side("after"));
  return html`${tables}
  ${exact ? folded("Every difference, exactly", exact) : html`<p class="empty">Nothing differs.</p>`}`;
}

export async function versionChanges(
  context: RegistryContext,
  from: string,
  to: string,
): Promise<Html> {
  const changed = changeTable(await factsOf(context, from), await factsOf(context, to));
  return withAll([changed], await ask(context, ["versions", to, "diff", from]));
}

export async function revisionChanges(
  context: RegistryContext,
  from: Revision | undefined,
  to: Revision,
): Promise<Html> {
  type Tools = Record<string, { version: string; split?: { use: string; percent: number } }>;
  const [before, after] = [await content(context, from), await content(context, to)];
  const [was, now] = [before, after].map(
    (one) => new Map(Object.entries((one as { tools: Tools }).tools)),
  );
  const access = ({ toolset }: Partial<Revision> = {}): Fact[] => [
    ["Callers", toolset?.callers.join(", ")],
    ["Scopes", toolset?.scopes.join(", ")],
    ["Instructions", toolset?.instructions],
  ];
  const facts = async (entry?: Tools[string]): Promise<Fact[]> => {
    if (!entry) return [];
    const { version, split } = entry;
    const arm: Fact[] = split
      ? [["Share", `${split.percent}% of conversations`], ...(await factsOf(context, split.use))]
      : [];
    return [
      ...(await factsOf(context, version)),
      ...arm.map(([label, value]): Fact => [`Split: ${label}`, value]),
    ];
  };
  const section = (title: unknown, body?: Html): unknown =>
    body &&
    html`<section class="stack">
      <h2>${title}</h2>
      ${body}
    </section>`;
  const sections = [section("Access and instructions", changeTable(access(from), access(to)))];
  for (const name of new Set([...now!.keys(), ...was!.keys()])) {
    const [old, next] = [was!.get(name), now!.get(name)];
    if (old && next && differences(old, next).length === 0) continue;
    const state = badge(old ? (next ? "edited" : "removed") : "added");
    sections.push(
      section(
        html`<span class="name">${name}</span> ${state}`,
        changeTable(await facts(old), await facts(next)),
      ),
    );
  }
  return withAll(sections, contentDifferences(before, after));
}
