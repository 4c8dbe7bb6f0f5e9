import { join, relative, resolve } from "node:path";
import { quote } from "shlex";
import { load } from "../../shared/tooling.ts";
import type { Imported, Pack, Published, Revision, Shown, Version } from "../../shared/tooling.ts";
import { explain } from "../explain.ts";
import { printable } from "../printable.ts";
import { rootOf } from "../project/find-config.ts";
import { openBases, same, standing } from "./bases.ts";
import { AGENTS, PACKS, pathOf, readFiles, save, SPECS } from "./files.ts";
import type { Kind } from "./files.ts";
import { withRegistry } from "./remote.ts";
import type { Registry, RegistryOptions } from "./remote.ts";

const { FORMAT } = await load.records();

export interface SyncOptions extends RegistryOptions {
  dir?: string;
  message?: string;
}

export function say(line: string): void {
  console.log(printable(line));
}

function fail(line: string): void {
  console.error(printable(`error: ${line}`));
  process.exitCode = 1;
}

export function outcome(
  { agent, number, status, mergedWith, overtakes = [] }: Published,
  options: RegistryOptions,
): string {
  // Without these, the command would approve that number in another registry.
  const where = (["config", "worker", "target", "url"] as const)
    .flatMap((name) => (options[name] ? ` --${name} ${quote(String(options[name]))}` : []))
    .join("");
  const first =
    status === "pending"
      ? `${agent}: revision ${number} waits for a second person: toolmask registry approve ${agent} ${number}${where}`
      : `${agent}: revision ${number} is ${status}`;
  return [
    first,
    ...(mergedWith ? [`${agent}: it also has the changes of revision ${mergedWith}`] : []),
    ...overtakes.map(
      (one) => `${agent}: revision ${one} is now stale, and must be published again`,
    ),
  ].join("\n");
}

/** Prints what an import did, and answers whether nothing was refused. */
export async function sendImport(registry: Registry, data: object): Promise<boolean> {
  const results = await registry.ask<Imported[]>("/import", data);
  for (const { name, status, error, warning } of results) {
    if (warning) console.error(printable(`warning: ${name}: ${warning}`));
    if (error) fail(`${name}: ${error}`);
    else if (status !== "unchanged") say(`${name}: ${status}`);
  }
  return results.every(({ error }) => !error);
}

function folders(options: SyncOptions): { root: string; dir: string } {
  const root = rootOf(options);
  return { root, dir: options.dir ? resolve(options.dir) : join(root, "registry") };
}

function conflict(path: string, agent: string, history: Revision[]): string {
  const { number, author } = history.find(({ live_at }) => live_at)!;
  return `${relative(".", path)} has edits, and ${author} has changed ${agent} since it was pulled (revision ${number}). Neither was overwritten. Move the file away, pull, and make the edit again.`;
}

/** The revision that a file was last pulled from or published as, unless that came to nothing. */
function baseOf(history: Shown[], digests: string[]): Shown | undefined {
  return history.find(
    ({ digest, status }) => digests.includes(digest) && status !== "stale" && status !== "rejected",
  );
}

/** The pending revision that an edit cannot be merged with. A pull would not bring it. */
async function rivalOf(
  { ask }: Registry,
  agent: string,
  edit: object,
): Promise<number | undefined> {
  type Merged = { base: number; conflicts: unknown[] };
  // What is wrong with the toolset itself is reported when it is published.
  const merged = await ask<Merged>(`/agents/${agent}/merge`, edit).catch(() => undefined);
  return merged?.conflicts.length ? merged.base : undefined;
}

export async function publish(only: string[], options: SyncOptions): Promise<void> {
  const { root, dir } = folders(options);
  const { specs, packs, agents } = readFiles(dir);
  if (specs.size + packs.size + agents.size === 0)
    throw new Error(`${dir} has no files in specs/, packs/ or agents/.`);
  const unknown = only.find((agent) => !agents.has(agent));
  if (unknown) throw new Error(`There is no ${pathOf(dir, AGENTS, unknown)}.`);

  await withRegistry(options, async (registry) => {
    const bases = openBases(root, dir, registry);
    const versions = [...new Set([...specs.keys(), ...packs.keys()])].map((ref) => ({
      ref,
      definition: specs.get(ref) ?? { kind: "deployed" },
      pack: packs.get(ref),
    }));
    // A toolset would otherwise pin what is stored, and not what its spec's file says.
    if (!(await sendImport(registry, { format: FORMAT, versions, revisions: [] })))
      throw new Error("No toolset was published.");

    for (const [agent, toolset] of agents) {
      if (only.length > 0 && !only.includes(agent)) continue;
      const history = await registry.ask<Shown[]>(`/agents/${agent}`);
      const live = history.find(({ live_at }) => live_at);
      const state = standing(toolset, history, bases.get(agent));
      const base = baseOf(history, bases.get(agent));
      if (state === "same") {
        bases.set(agent, [live!.digest]);
        say(`${agent}: unchanged`);
      } else if (state === "behind") {
        say(`${agent}: not published, as revision ${live!.number} is newer. Pull to get it.`);
      } else if (state === "conflict" && !base) {
        fail(conflict(pathOf(dir, AGENTS, agent), agent, history));
      } else {
        const edit = { toolset, base: base?.number ?? 0 };
        const rival = state === "edited" && (await rivalOf(registry, agent, edit));
        if (rival)
          say(
            `${agent}: revision ${rival} waits with a conflicting change. The first to go live makes the other stale.`,
          );
        const change = {
          ...(rival ? { toolset, parent: live?.number ?? 0 } : edit),
          note: options.message,
        };
        await registry.ask<Published>(`/agents/${agent}`, change).then(
          (revision) => {
            const kept = revision.status === "live" ? [] : bases.get(agent);
            bases.set(agent, [...new Set([...kept, revision.digest])]);
            // A file without the others' changes would undo them when it is next published.
            if (!same(revision.toolset, toolset))
              save(pathOf(dir, AGENTS, agent), AGENTS.print(revision.toolset));
            say(outcome(revision, options));
          },
          (error) => {
            fail(`${agent}: ${explain(error)}`);
            if (state === "conflict") fail(conflict(pathOf(dir, AGENTS, agent), agent, history));
          },
        );
      }
    }
  });
}

export async function pull(options: SyncOptions): Promise<void> {
  const { root, dir } = folders(options);
  const { specs, packs, agents } = readFiles(dir);
  let written = 0;
  const write = <Value>(kind: Kind<Value>, name: string, value: Value): void => {
    save(pathOf(dir, kind, name), kind.print(value));
    say(`Wrote ${relative(".", pathOf(dir, kind, name))}`);
    written++;
  };
  const add = <Value>(
    kind: Kind<Value>,
    own: Map<string, Value>,
    ref: string,
    value: Value,
  ): void => {
    if (!own.has(ref)) return write(kind, ref, value);
    if (same(own.get(ref), value)) return;
    const path = relative(".", pathOf(dir, kind, ref));
    fail(`${path} differs from the stored ${ref}, and was kept. Rename it to a new version.`);
  };

  await withRegistry(options, async (registry) => {
    const bases = openBases(root, dir, registry);
    const all = await registry.ask<{ versions: Version[]; revisions: Revision[] }>("/export");
    for (const { ref, definition, pack } of all.versions) {
      if (definition.kind !== "deployed") add(SPECS, specs, ref, definition);
      if (pack) add(PACKS, packs, ref, pack as Pack);
    }
    for (const [agent, history] of Map.groupBy(all.revisions.toReversed(), (one) => one.agent)) {
      const live = history.find(({ live_at }) => live_at);
      if (!live) continue;
      const file = agents.get(agent);
      const state = file ? standing(file, history, bases.get(agent)) : "behind";
      if (state === "conflict") fail(conflict(pathOf(dir, AGENTS, agent), agent, history));
      else if (state === "edited") say(`${agent}: kept your edit, which is not live yet`);
      else {
        if (state === "behind") write(AGENTS, agent, live.toolset);
        bases.set(agent, [live.digest]);
      }
    }
  });
  if (written === 0) say("No file changed.");
}
