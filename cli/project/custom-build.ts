import { spawn } from "node:child_process";
import { once } from "node:events";
import { resolve } from "node:path";
import type { Project, Worker } from "./config.ts";

/** Workers inherit `[build]`, and one run serves all that share it. */
const runs = new WeakMap<Project, Map<string, Promise<void>>>();

async function run(command: string, cwd: string): Promise<void> {
  const env = { ...process.env, WRANGLER_COMMAND: "dev" };
  // Stdout is for the command's own answer, which may be JSON.
  const child = spawn(command, { shell: true, cwd, env, stdio: ["ignore", 2, 2] });
  const [code] = await once(child, "exit").catch((cause: unknown) => {
    throw new Error(`The [build] command could not start in ${cwd}`, { cause });
  });
  if (code !== 0) throw new Error(`The [build] command failed: ${command}`);
}

/** Runs the Worker's `[build]` command, once for each reading of the project. */
export async function runCustomBuild(project: Project, { config }: Worker): Promise<void> {
  const { command, cwd = "." } = config.build;
  if (!command) return;
  const started = runs.get(project) ?? new Map<string, Promise<void>>();
  runs.set(project, started);
  const key = JSON.stringify([command, cwd]);
  if (!started.has(key)) started.set(key, run(command, resolve(project.root, cwd)));
  await started.get(key);
}

/** The folders in which a change calls for the `[build]` command again. */
export function watchedFolders({ config: { build } }: Worker): string[] {
  return build.command ? [build.watch_dir ?? []].flat() : [];
}
