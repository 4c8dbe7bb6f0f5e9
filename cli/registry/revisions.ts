import * as v from "valibot";
import { load } from "../../shared/tooling.ts";
import type { Difference, Shown } from "../../shared/tooling.ts";
import { printJson, readJson } from "./files.ts";
import { withRegistry } from "./remote.ts";
import type { Registry, RegistryOptions } from "./remote.ts";
import { outcome, say, sendImport } from "./sync.ts";

type Options = RegistryOptions & { json?: boolean; from?: number };
type Compared = Shown & { from: number; diff: Difference[] };

const agentPath = (agent: string): string => `/agents/${encodeURIComponent(agent)}`;

async function revisionsOf(registry: Registry, agent: string): Promise<Shown[]> {
  const revisions = await registry.ask<Shown[]>(agentPath(agent));
  if (revisions.length > 0) return revisions;
  throw new Error(`There is no agent "${agent}". To list them: toolmask registry history`);
}

function line({ agent, number, status, created_at, author, approver, note }: Shown): string {
  const by = approver ? `${author}, approved by ${approver}` : author;
  return [`${agent} ${number}`, status, created_at, by, note && JSON.stringify(note)]
    .join("  ")
    .trimEnd();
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

function printDiff(revision: Compared): void {
  say(
    `${line(revision)}\nCompared with ${revision.from ? `revision ${revision.from}` : "nothing"}:`,
  );
  for (const { path, before, after, breaking } of revision.diff) {
    say(`${breaking ? "BREAKING " : ""}${path.join(".")}`);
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
    const revision = await registry.ask<Compared>(`${agentPath(agent)}/${number}${from}`);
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
    say(outcome(await ask(`${agentPath(agent)}/${number}/reject`, {}), options)),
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
