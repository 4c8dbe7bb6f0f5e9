import { spawn } from "node:child_process";
import type { ChildProcess } from "node:child_process";
import { appendFileSync, closeSync, openSync, readFileSync, statSync, truncateSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { localFolder, runningLocally, STDIO_FILE } from "../local/state.ts";
import { printable } from "../printable.ts";
import { shareLock, takeLock } from "./locks.ts";

// All `stdio` commands of a project use one runtime, since two would not see each other's taint. It
// is a process of its own, so that the client that leaves first cuts off no other's calls.

const LOG_FILE = join(".toolmask", "stdio.log");
const POLL_MS = 200;
const START_MS = 120_000;
// A runtime that reloads is away for a moment.
const RELOAD_MS = 3000;
const KEPT_LOG_BYTES = 1024 * 1024;

const logSize = (root: string): number =>
  statSync(join(root, LOG_FILE), { throwIfNoEntry: false })?.size ?? 0;

/** Serves the project for as long as any `stdio` command runs. */
export async function hostRuntime(configPath: string): Promise<void> {
  const root = dirname(configPath);
  if (!takeLock(root, "runtime")) return;
  if (logSize(root) > KEPT_LOG_BYTES) truncateSync(join(root, LOG_FILE));
  setInterval(() => takeLock(root, "users") && process.exit(), POLL_MS).unref();
  // An app's PATH may lack Node's folder, which has the npx that starts many an upstream.
  process.env.PATH = [dirname(process.execPath), process.env.PATH].filter(Boolean).join(delimiter);
  const { serveProject } = await import("../local/dev-server.ts");
  const options = { port: 0, verbose: true, announceIn: STDIO_FILE };
  await serveProject({ configPath, names: [], log: console.log }, options);
}

function startHost(configPath: string): ChildProcess | undefined {
  const root = dirname(configPath);
  const free = takeLock(root, "runtime");
  if (!free) return undefined;
  free();
  const log = openSync(join(root, LOG_FILE), "a");
  // With that variable, the launcher would end the host when this process ends.
  const { npm_lifecycle_script: _, ...env } = process.env;
  const args = [process.argv[1]!, "stdio-runtime", "--config", configPath];
  const host = spawn(process.execPath, args, {
    env,
    stdio: ["ignore", log, log],
    detached: true,
    windowsHide: true,
  });
  closeSync(log);
  host.unref();
  return host;
}

function logSince(root: string, offset: number): string {
  const log = readFileSync(join(root, LOG_FILE)).subarray(offset).toString();
  return printable(log.slice(-2000).trim());
}

/** Waits for a runtime that serves the Worker. From `startAt` on, it starts one if there is none. */
async function findOrStart(configPath: string, worker: string, startAt: number): Promise<string> {
  const root = dirname(configPath);
  const offset = logSize(root);
  let host: ChildProcess | undefined;
  while (Date.now() < startAt + START_MS) {
    const origin = await runningLocally(root, worker);
    if (origin) return origin;
    if (host?.exitCode || host?.signalCode) break;
    // A host that finds another at work ends with 0.
    if (Date.now() >= startAt && host?.exitCode !== null) host = startHost(configPath);
    await sleep(POLL_MS);
  }
  throw new Error(`${worker} did not start. ${LOG_FILE} says:\n${logSince(root, offset)}`);
}

/** Joins the project's runtime, and returns what gives its origin: that of `dev` while it runs. */
export async function joinRuntime(
  configPath: string,
  worker: string,
): Promise<() => Promise<string>> {
  const root = dirname(configPath);
  localFolder(root);
  shareLock(root, "users");
  appendFileSync(join(root, LOG_FILE), "", { mode: 0o600 });
  const origin = await findOrStart(configPath, worker, Date.now());
  console.error(
    `${worker} runs at ${origin}. Unless that is \`dev\`, its log is ${join(root, LOG_FILE)}.`,
  );
  return () => findOrStart(configPath, worker, Date.now() + RELOAD_MS);
}
