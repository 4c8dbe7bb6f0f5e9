import * as v from "valibot";
import { load } from "../../shared/tooling.ts";
import type { Review, Shown, Standing } from "../../shared/tooling.ts";
import { printJson, readJson } from "./files.ts";
import { withRegistry } from "./remote.ts";
import type { Registry, RegistryOptions } from "./remote.ts";
import { outcome, say, sendImport } from "./sync.ts";

type Options = RegistryOptions & { json?: boolean; from?: number; message?: string };

const agentPath = (agent: string): string => `/agents/${encodeURIComponent(agent)}`;

async function revisionsOf(registry: Registry, agent: string): Promise<Shown[]> {
  const revisions = await registry.ask<Shown[]>(agentPath(agent));
  if (revisions.length > 0) return revisions;
  throw new Error(`There is no agent "${agent}". To list them: toolmask registry history`);
}

function line(revision: Shown & Standing): string {
  const { agent, number, status, created_at, author, approver, note, broken } = revision;
  const { rejected_by, rejected_at, reason } = revision;
  const by = approver ? `${author}, approved by ${approver}` : author;
  const rejection = [`rejected by ${rejected_by}`, rejected_at, reason && JSON.stringify(reason)];
  return [
    `${agent} ${number}`,
    status,
    created_at,
    by,
    note && JSON.stringify(note),
    rejected_by && rejection.filter(Boolean).join(" "),
    broken && `BROKEN: ${broken}`,
  ]
    .filter(Boolean)
    .join("  ");
}

/** The lines of a text that changed, with [-removed-] and {+added+} words. */
function changedLines({ words }: Review["changes"][number]): string[] {
  const lines = [{ text: "", changed: false }];
  for (const { value, added, removed } of words) {
    for (const [at, part] of value.split("\n").entries()) {
      if (at > 0) lines.push({ text: "", changed: false });
      const last = lines.at(-1)!;
      last.text += part && (added ? `{+${part}+}` : removed ? `[-${part}-]` : part);
      last.changed ||= (added || removed) && part !== "";
    }
  }
  return lines.flatMap(({ text, changed }) => (changed ? `  ~ ${text}` : []));
}

export function history(agent: string | undefined, options: Options): Promise<void> {
  return withRegistry(options, async (registry) => {
    const revisions = await (agent
      ? revisionsOf(registry, agent)
      : registry.ask<Shown[]>("/agents"));
    if (options.json) return console.log(JSON.stringify(revisions, null, 2));
    say(revisions.map(line).join("\n") || "No agent has a toolset.");
  });
}

function printDiff(revision: Review): void {
  say(
    `${line(revision)}\nCompared with ${revision.from ? `revision ${revision.from}` : "nothing"}:`,
  );
  for (const { path, before, after, breaking } of revision.diff) {
    say(`${breaking ? "BREAKING " : ""}${path.join(".")}`);
    const text = revision.changes.find((one) => one.before === before && one.after === after);
    const marked = text?.before.includes("\n") ? changedLines(text) : [];
    if (marked.length > 0) {
      say(marked.join("\n"));
      continue;
    }
    for (const [sign, value] of [
      ["-", before],
      ["+", after],
    ] as const) {
      if (value !== undefined) say(JSON.stringify(value, null, 2).replaceAll(/^/gm, `  ${sign} `));
    }
  }
}

export function diff(agent: string, number: number | undefined, options: Options): Promise<void> {
  return withRegistry(options, async (registry) => {
    number ??= (await revisionsOf(registry, agent))[0]!.number;
    const from = options.from === undefined ? "" : `?from=${options.from}`;
    const revision = await registry.ask<Review>(`${agentPath(agent)}/${number}${from}`);
    if (options.json) console.log(JSON.stringify(revision, null, 2));
    else printDiff(revision);
  });
}

/** A revision never changes, so its number names the content that was reviewed. */
export function approve(agent: string, number: number, options: Options): Promise<void> {
  return withRegistry({ ...options, approver: true }, async ({ ask }) => {
    const path = `${agentPath(agent)}/${number}`;
    const { digest } = await ask<Shown>(path);
    say(outcome(await ask(`${path}/approve`, { digest }), options));
  });
}

export function reject(agent: string, number: number, options: Options): Promise<void> {
  return withRegistry(options, async ({ ask }) =>
    say(
      outcome(
        await ask(`${agentPath(agent)}/${number}/reject`, { reason: options.message }),
        options,
      ),
    ),
  );
}

export function rollback(agent: string, number: number, options: Options): Promise<void> {
  return withRegistry(options, async (registry) => {
    const live = (await revisionsOf(registry, agent)).find(({ status }) => status === "live");
    const parent = live?.number ?? 0;
    say(outcome(await registry.ask(`${agentPath(agent)}/${number}/rollback`, { parent }), options));
  });
}

export function exportAll(options: Options): Promise<void> {
  return withRegistry(options, async ({ ask }) => {
    process.stdout.write(printJson(await ask("/export")));
  });
}

const Revisions = v.array(
  v.object({ agent: v.string(), number: v.number(), live_at: v.nullable(v.string()) }),
);

export async function importAll(file: string, options: Options): Promise<void> {
  const data = readJson(file, v.looseObject({}));
  // History is most of a large export, and would count against the request's size.
  const { lastLive } = await load.records();
  const revisions = v.is(Revisions, data.revisions) ? lastLive(data.revisions) : data.revisions;
  await withRegistry(options, (registry) => sendImport(registry, { ...data, revisions }));
}
