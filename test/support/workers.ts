import { join } from "node:path";
import { startRuntime } from "../../cli/local/runtime.ts";
import { readProject, selectWorkers, withDependencies } from "../../cli/project/config.ts";
import { cachedBundle } from "./bundles.ts";

export interface WorkersOptions {
  /** The checkout's own wrangler.toml by default. */
  config?: string;
  /** Only these Workers, and the ones that they are bound to. */
  only?: string[];
  /** Set on every Worker, over the configured ones. */
  vars?: Record<string, unknown>;
  persist?: string;
}

/** Runs Workers in workerd on a free loopback port. The developer's .dev.vars has no effect. */
export async function startWorkers({ config, only, vars, persist }: WorkersOptions = {}) {
  const project = readProject(config ?? join(import.meta.dirname, "../../wrangler.toml"));
  const logs: string[] = [];
  const { origin, miniflare, close } = await startRuntime({
    project,
    workers: withDependencies(project, selectWorkers(project, only)),
    vars: (worker) => ({ ...worker.config.vars, ...vars }),
    log: (line) => logs.push(line),
    persist,
    bundle: cachedBundle,
  });
  return { url: (worker: string) => `${origin}/${worker}/mcp`, origin, logs, miniflare, close };
}

export type Workers = Awaited<ReturnType<typeof startWorkers>>;
