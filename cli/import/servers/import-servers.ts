import { existsSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { count } from "../../../shared/tooling.ts";
import { exitOnSignals } from "../../bridge/processes.ts";
import { checkProject } from "../../check/check-project.ts";
import { findingText, tally } from "../../check/report.ts";
import { isOwn } from "../../connect/own-entry.ts";
import { explain } from "../../explain.ts";
import { packageManager } from "../../packages.ts";
import { printable } from "../../printable.ts";
import { readProject } from "../../project/config.ts";
import type { Project } from "../../project/config.ts";
import { devVarsFile } from "../../project/dev-vars.ts";
import { findConfig, nearestConfig } from "../../project/find-config.ts";
import { checkState } from "../../scaffold/add-state.ts";
import { checkWorker, checkWorkerName } from "../../scaffold/add-worker.ts";
import { printChanges } from "../../scaffold/files.ts";
import { ensureProject } from "../../scaffold/init.ts";
import { some } from "../text.ts";
import { askFor, costOf, parseKeep, pickTools, printTools, withSlugs } from "./choose.ts";
import type { Choice } from "./choose.ts";
import { draftServer } from "./draft.ts";
import type { Draft } from "./draft.ts";
import { READ_REST, servedMasks, toolNames } from "./names.ts";
import { openServer } from "./open-server.ts";
import type { Context, Named, Opened } from "./open-server.ts";
import type { ServerOptions } from "./options.ts";
import { refuseNamesake, replaceEntries } from "./replace.ts";
import { readServerList } from "./server-list.ts";
import type { ServerList } from "./server-list.ts";
import { Unset } from "./variables.ts";
import { writeDrafts } from "./write.ts";

const AT_ONCE = 4;

function leaveOut({ name }: Named, error: unknown): void {
  console.error(printable(`error: ${name} is left out. ${explain(error)}`));
  process.exitCode = 1;
}

/** Opens those servers that can be opened. With `asks`, the user is asked for what is not set. */
async function openAll(servers: Named[], context: Context, asks: boolean): Promise<Opened[]> {
  const outcomes = new Map<Named, unknown>();
  const open = async (server: Named): Promise<unknown> =>
    outcomes.set(server, await openServer(server, context).catch((error: unknown) => error));
  const queue = servers.values();
  await Promise.all(
    Array.from({ length: AT_ONCE }, async () => {
      for (const server of queue) await open(server);
    }),
  );
  const opened: Opened[] = [];
  for (const server of servers) {
    let outcome = outcomes.get(server);
    while (asks && outcome instanceof Unset) {
      const value =
        context.typed[outcome.variable] ?? (await askFor(outcome.variable, server.name));
      if (!value) break;
      context.typed[outcome.variable] = value;
      await open(server);
      outcome = outcomes.get(server);
    }
    if (outcome instanceof Error) leaveOut(server, outcome);
    else opened.push(outcome as Opened);
  }
  return opened;
}

/** The servers to start: those named, or else all that the client would. */
function serversToOpen(list: ServerList, all: Named[], choice?: Choice): Named[] {
  if (list.elsewhere.length > 0)
    console.error(
      printable(
        `For the servers of another folder, add --project with one of: ${some(list.elsewhere, 10)}`,
      ),
    );
  if (all.length === 0) throw new Error(`${list.path} has no MCP servers to import.`);
  if (choice) return all.filter(({ name }) => choice.has(name));
  const off = all.filter(({ disabled }) => disabled).map(({ name }) => name);
  if (off.length > 0)
    console.error(printable(`Turned off, so started only if --keep names them: ${some(off)}`));
  return all.filter(({ disabled }) => !disabled);
}

function wantedOf({ name, offer }: Opened, choice: Choice): string[] {
  const tools = choice.get(name)!;
  const unknown = tools.find((tool) => tool !== "*" && !offer.tools.has(tool));
  if (unknown === undefined) return tools.includes("*") ? [...offer.tools.keys()] : tools;
  const known = some([...offer.tools.keys()], 200);
  throw new Error(
    printable(`${name} has no tool "${unknown}", so nothing was written. It has: ${known}.`),
  );
}

async function draftAll(
  configPath: string,
  worker: string,
  wanted: Map<Opened, string[]>,
): Promise<Draft[]> {
  const drafts: Draft[] = [];
  for (const [server, names] of toolNames(wanted, await servedMasks(configPath, worker))) {
    await draftServer(server, names, dirname(configPath), worker).then(
      (draft) => drafts.push(draft),
      (error: unknown) => leaveOut(server, error),
    );
  }
  return drafts;
}

/** Checks the Worker, and says what it saves. */
async function printOutcome(project: Project, worker: string, drafts: Draft[]): Promise<void> {
  const { findings, tokens } = await checkProject(project, [worker]);
  const names = [READ_REST, ...drafts.flatMap(({ kept }) => kept.map(({ mask }) => mask.name))];
  const after = tokens.reduce((sum, row) => sum + (names.includes(row.tool) ? row.masked : 0), 0);
  const before = drafts.reduce((sum, { server }) => sum + costOf(server), 0);
  const saved =
    before > after
      ? `, which saves ${count(before - after, "token")} (${Math.floor(100 - (100 * after) / before)}%)`
      : "";
  console.log(
    `\nThese tools cost about ${count(after, "token")} in place of ${before.toLocaleString("en")}${saved}.`,
  );
  const { errors, warnings } = tally(findings);
  for (const finding of findings)
    if (finding.level === "error" && !finding.waived) console.error(findingText(finding));
  if (errors > 0) process.exitCode = 1;
  const advice = warnings > 0 ? `, and ${count(warnings, "warning")} to read there` : "";
  console.log(`\`toolmask check\` finds ${count(errors, "error")}${advice}.`);
}

/** Puts chosen tools of a client's MCP servers behind one Worker. */
export async function importServers(source: string, options: ServerOptions): Promise<void> {
  const { worker = "tools", keep = [] } = options;
  const list = readServerList(source, options);
  const all = withSlugs(list.servers.filter(({ entry }) => !isOwn(entry)));
  const named = keep.length > 0 ? parseKeep(keep, all) : undefined;
  const servers = serversToOpen(list, all, named);
  const found = options.config === undefined ? nearestConfig() : findConfig(options.config);
  if (found) checkWorker(found, worker);
  else checkWorkerName(worker);
  const { values: stored } = devVarsFile(found ?? resolve("wrangler.toml"), worker);
  const context = { list, root: found ? dirname(found) : process.cwd(), stored, typed: {} };
  const interactive = Boolean(process.stdin.isTTY && process.stdout.isTTY);
  const onlyLists = options.list || options.json || (!named && !interactive);

  console.error(printable(`Asking for the tools of: ${some(servers.map(({ name }) => name))}`));
  const signals = exitOnSignals();
  const opened = await openAll(servers, context, interactive && !options.json).finally(
    signals.release,
  );
  if (opened.length === 0)
    throw new Error("No server has listed its tools, so nothing was written.");
  if (onlyLists) {
    printTools(opened, options.json);
    return console.error("Choose tools with --keep server.tool, or all of one with --keep server.");
  }
  const choice = named ?? (await pickTools(opened));
  const wanted = new Map(
    opened
      .filter(({ name }) => choice.has(name))
      .map((server) => [server, wantedOf(server, choice)]),
  );
  refuseNamesake(list, worker, context.root, [...wanted.keys()]);

  const made = ensureProject(options.config);
  const { configPath } = made;
  printChanges(made.changed, made.todo);
  const drafts = await draftAll(configPath, worker, wanted);
  if (drafts.length === 0) throw new Error("No server was imported.");
  const old = drafts.map(({ server }) => server);
  // A server of the Worker's name may have been left out since.
  refuseNamesake(list, worker, context.root, old);
  if (drafts.some(({ needsState }) => needsState)) checkState(configPath, [worker]);

  const { changed, todo, notes } = await writeDrafts(configPath, worker, drafts);
  printChanges(changed, todo, notes);
  console.log(["", ...drafts.flatMap((draft) => draft.notes)].join("\n"));
  // The client would lose its tools to a Worker that does not serve them yet.
  if (todo.length > 0)
    return console.log(
      `\nWhen that is done, run: toolmask connect ${worker} --client ${list.client} --stdio`,
    );
  const project = readProject(configPath);
  await printOutcome(project, worker, drafts);
  await replaceEntries(project, worker, list, old, options.write);
  const npm = packageManager();
  const install = existsSync(join(project.root, "node_modules", "vitest"))
    ? ""
    : `${npm} install && `;
  console.log(`To run its tests: ${install}${npm} test`);
}
