import { spawn, spawnSync, type SpawnSyncReturns } from "node:child_process";
import { once } from "node:events";
import { getCompileCacheDir } from "node:module";
import { fileURLToPath } from "node:url";
import { track } from "../bridge/processes.ts";
import type { Project, Worker } from "../project/config.ts";

const BIN = fileURLToPath(new URL("bin/wrangler.js", import.meta.resolve("wrangler/package.json")));
const NO_DATABASE = /Couldn't find an? .*D1 DB/;

/** The arguments and options with which Node runs wrangler for one Worker. */
function commandLine(
  project: Project,
  worker: Worker,
  args: string[],
): [string[], { cwd: string; env: NodeJS.ProcessEnv }] {
  const all = [BIN, ...args, "--config", project.configPath, "--env", worker.name];
  const { account_id: account } = worker.config;
  const env: NodeJS.ProcessEnv = {
    // Wrangler starts several times for each Worker, and would compile itself anew each time.
    NODE_COMPILE_CACHE: getCompileCacheDir(),
    ...process.env,
    // Neither may send a Worker elsewhere than its configuration says. Workers Builds sets the second.
    ...(account && { CLOUDFLARE_ACCOUNT_ID: account }),
  };
  delete env.WRANGLER_CI_OVERRIDE_NAME;
  return [all, { cwd: project.root, env }];
}

function capture(project: Project, worker: Worker, args: string[]): SpawnSyncReturns<string> {
  const [all, { cwd, env }] = commandLine(project, worker, args);
  // Any other log level would hide the answer, or mix other lines into it.
  env.WRANGLER_LOG = "log";
  return spawnSync(process.execPath, all, { cwd, env, encoding: "utf8", maxBuffer: Infinity });
}

/**
 * Runs wrangler for one Worker, in the user's sight. An interrupted wrangler may exit with 0, so
 * this process stays free to take the same signal.
 */
export async function run(
  project: Project,
  worker: Worker,
  args: string[],
  stdin: "inherit" | "ignore" = "inherit",
): Promise<void> {
  const [all, options] = commandLine(project, worker, args);
  const child = spawn(process.execPath, all, { ...options, stdio: [stdin, "inherit", "inherit"] });
  const [status] = await once(child, "exit").finally(track(child.pid!).release);
  if (status !== 0) throw new Error(`wrangler ${args.join(" ")} failed for ${worker.name}.`);
}

/** Wrangler's answer, or undefined when its error says that the thing does not exist yet. */
function ask(project: Project, worker: Worker, args: string[], absent: RegExp): string | undefined {
  const { status, stdout, stderr } = capture(project, worker, args);
  if (status === 0) return stdout;
  if (absent.test(stderr)) return undefined;
  throw new Error(`wrangler ${args.join(" ")} failed for ${worker.name}:\n${stderr.trim()}`);
}

export function deployedSecrets(project: Project, worker: Worker): string[] {
  const output = ask(project, worker, ["secret", "list"], /Worker ".*" .*not found/) ?? "[]";
  // Wrangler may print notices, such as the use of a proxy, before the JSON.
  const secrets: { name: string }[] = JSON.parse(output.slice(output.search(/^\[/m)));
  return secrets.map(({ name }) => name);
}

export function databaseExists(project: Project, worker: Worker, binding: string): boolean {
  const args = ["d1", "migrations", "list", binding, "--remote"];
  return ask(project, worker, args, NO_DATABASE) !== undefined;
}

/** The rows of each statement, or undefined when the database or its tables do not exist yet. */
export function queryDatabase(
  project: Project,
  worker: Worker,
  binding: string,
  sql: string,
): unknown {
  const args = ["d1", "execute", binding, "--remote", "--json", "--command", sql];
  const { status, stdout, stderr } = capture(project, worker, args);
  if (status !== 0) {
    // With --json, wrangler prints its error on stdout.
    const output = (stdout + stderr).trim();
    if (NO_DATABASE.test(output) || output.includes("no such table: revisions")) return undefined;
    throw new Error(`wrangler d1 execute failed for ${worker.name}:\n${output}`);
  }
  const answers: { results: unknown[] }[] = JSON.parse(stdout.slice(stdout.search(/^\[/m)));
  return answers.map(({ results }) => results);
}
