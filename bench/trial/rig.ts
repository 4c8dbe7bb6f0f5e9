// Starts, stops and reports on the trial's tool sets. See README.md.
import { fork } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, openSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { FOLDER, logFile, pidFile, readRun, SETS } from "./runs.ts";
import type { Entry } from "./runs.ts";

async function start(set: string): Promise<void> {
  if (existsSync(pidFile(set)))
    throw new Error(`${set} is running. If it is not, delete ${pidFile(set)}.`);
  mkdirSync(FOLDER, { recursive: true });
  const log = join(FOLDER, `${set}.log`);
  const output = openSync(log, "w");
  const host = fork(join(import.meta.dirname, "host.ts"), [set], {
    detached: true,
    stdio: ["ignore", output, output, "ipc"],
  });
  writeFileSync(pidFile(set), String(host.pid));
  const [outcome] = await Promise.race([once(host, "message"), once(host, "exit")]);
  if (outcome !== "ready") {
    rmSync(pidFile(set));
    throw new Error(`${set} did not start:\n${readFileSync(log, "utf8")}`);
  }
  host.disconnect();
  host.unref();
  console.log(`${set} is ready.`);
}

async function stop(set: string): Promise<void> {
  if (!existsSync(pidFile(set))) return;
  const { api } = readRun(set);
  rmSync(pidFile(set));
  const deadline = Date.now() + 30_000;
  while (await fetch(api).catch(() => undefined)) {
    if (Date.now() > deadline) throw new Error(`The service of ${set} still answers at ${api}.`);
    await setTimeout(250);
  }
}

async function reset(set: string): Promise<void> {
  await stop(set);
  await start(set);
}

function access(set: string): void {
  const { api, authorization } = readRun(set);
  console.log(`${set}: curl -H "Authorization: ${authorization}" ${api}/...`);
}

function counts(entries: Entry[]): Record<string, number> {
  const tokens = (some: Entry[]): number => some.reduce((sum, entry) => sum + entry.tokens, 0);
  const calls = entries.filter(({ tool }) => tool);
  return {
    calls: calls.length,
    failed: calls.filter(({ failed }) => failed).length,
    "result tokens": tokens(calls),
    "list tokens": tokens(entries) - tokens(calls),
  };
}

function report(set: string): void {
  const log = logFile(readRun(set));
  const lines = existsSync(log) ? readFileSync(log, "utf8").trim().split("\n") : [];
  const entries = lines.map((line): Entry => JSON.parse(line));
  const tasks = [...Map.groupBy(entries, ({ task }) => `task ${task}`), ["all", entries] as const];
  console.log(`${set}: ${log}`);
  console.table(Object.fromEntries(tasks.map(([task, some]) => [task, counts(some)])));
}

const commands = { start, stop, reset, access, report };
const [command = "", ...named] = process.argv.slice(2);
if (!Object.hasOwn(commands, command) || named.some((set) => !SETS.includes(set))) {
  console.error(`Usage: rig.ts ${Object.keys(commands).join("|")} [${SETS.join(" ")}]`);
  process.exit(2);
}
const run = commands[command as keyof typeof commands];
// In turn, because the first start of a service installs it.
for (const set of named.length > 0 ? named : SETS) await run(set);
