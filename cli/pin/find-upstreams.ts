import { globSync, readFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import type { BuildOptions, Plugin } from "esbuild";
import type { McpUpstream } from "../../shared/tooling.ts";
import { bundle } from "../project/bundle.ts";
import type { Bundle } from "../project/bundle.ts";
import { devVars, findWorker, readProject, readRawConfig } from "../project/config.ts";
import type { Project, Worker } from "../project/config.ts";
import { findConfig } from "../project/find-config.ts";
import { importCode } from "../project/load.ts";
import { lockText, readLock } from "./lock-file.ts";
import type { LockFile } from "./lock-file.ts";

export interface Found {
  upstream: McpUpstream;
  lockPath: string;
}

const EMPTY: LockFile = { format: 1, tools: {} };

/** An upstream is usually pinned before it has a Worker. */
export function openProject(given?: string): Project {
  const configPath = findConfig(given);
  const { env = {} } = readRawConfig(configPath);
  if (Object.keys(env).length > 0) return readProject(configPath);
  return { root: dirname(configPath), configPath, workers: [] };
}

/** Builds with stand-ins for lock files, which need not exist. Each says where it belongs. */
function build(
  root: string,
  entry: Worker,
  filled: boolean,
  options?: BuildOptions,
): Promise<Bundle> {
  const locks: Plugin = {
    name: "locks",
    setup(build) {
      build.onResolve({ filter: /^\..*\.lock\.ts$/ }, ({ path, resolveDir }) => ({
        path: resolve(resolveDir, path),
      }));
      build.onLoad({ filter: /\.lock\.ts$/ }, async ({ path }) => {
        const lock = { ...((filled && (await readLock(path))) || EMPTY), path };
        return { contents: lockText(lock), loader: "ts" };
      });
    },
  };
  return bundle(root, entry, { inNode: true, plugins: [locks], ...options });
}

async function upstreamsIn({ root, workers }: Project, main: string): Promise<Found[]> {
  const entry = { main, config: workers[0]?.config ?? {} } as Worker;
  const load = async (filled: boolean): Promise<Record<string, unknown>> =>
    importCode((await build(root, entry, filled)).code, main, (options) =>
      build(root, entry, filled, options),
    );
  // A module that also makes masks loads only once their tools are pinned.
  const exported = await load(false)
    .catch(() => load(true))
    .catch((cause: unknown) => {
      throw new Error(
        "An upstream's module must load before its first pin, so keep masks out of it",
        {
          cause,
        },
      );
    });
  return (Object.values(exported) as McpUpstream[]).flatMap((upstream) => {
    const lockPath = upstream?.kind === "mcp" && (upstream.options.lock as { path?: string }).path;
    return lockPath ? [{ upstream, lockPath }] : [];
  });
}

/** The named upstreams, or all: what the modules under masks/ that import a lock file export. */
export async function findUpstreams(project: Project, names: string[]): Promise<Found[]> {
  const modules = globSync("masks/**/*.{ts,mts,js,mjs}", { cwd: project.root })
    .toSorted()
    .map((file) => join(project.root, file))
    .filter((file) => !/\.(lock|test|spec|d)\.\w+$/.test(file))
    .filter((file) => /from\s*["'][^"'\n]*\.lock\.ts["']/.test(readFileSync(file, "utf8")));
  const loaded = await Promise.all(modules.map((file) => upstreamsIn(project, file)));
  const byName = new Map<string, Found>();
  for (const found of loaded.flat()) {
    const { name } = found.upstream.options;
    const { lockPath } = byName.get(name) ?? found;
    if (lockPath !== found.lockPath) {
      throw new Error(`Two upstreams are named ${name}: see ${lockPath} and ${found.lockPath}.`);
    }
    byName.set(name, found);
  }
  if (byName.size === 0) {
    throw new Error(
      'No MCP upstream was found. Under masks/, export an mcp({ lock }) from a module that has: import lock from "./<name>.lock.ts"',
    );
  }
  return [...new Set(names.length > 0 ? names : byName.keys())].map((name) => {
    const found = byName.get(name);
    if (found) return found;
    throw new Error(
      `No upstream "${name}" under masks/. It has: ${[...byName.keys()].join(", ")}.`,
    );
  });
}

/** The Workers that are built with a lock file. One that does not build yet is left out. */
export async function workersUsing(project: Project, lockPath: string): Promise<Worker[]> {
  const built = project.workers.map((worker) => build(project.root, worker, false));
  const results = await Promise.allSettled(built);
  return project.workers.filter((_, index) => {
    const result = results[index]!;
    return result.status === "fulfilled" && result.value.inputs.includes(lockPath);
  });
}

/** All from one Worker, so that one's secret never goes to another's URL. */
export function settingsOf(
  project: Project,
  users: Worker[],
  name?: string,
): Record<string, unknown> {
  return devVars(project.configPath, name ? findWorker(project, name) : users[0]);
}
