import { dirname, resolve } from "node:path";
import type { Unstable_Config, Unstable_RawConfig } from "wrangler";
import { readTextFile } from "../read-text-file.ts";
import { fromWrangler } from "../toolchain.ts";
import { findConfig } from "./find-config.ts";
import { placeOf } from "./place.ts";

/** One `[env.<name>]` of wrangler.toml. */
export interface Worker {
  /** The name used in commands and local URLs. */
  name: string;
  /** The name that it is deployed under, and that bindings refer to. */
  service: string;
  main: string;
  config: Unstable_Config;
}

export interface Project {
  root: string;
  configPath: string;
  workers: Worker[];
}

/** The configuration as it is written, with nothing inherited. */
export function readRawConfig(configPath: string): Unstable_RawConfig {
  // Wrangler would replace the bytes that it cannot read, in silence.
  readTextFile(configPath);
  return fromWrangler("wrangler").experimental_readRawConfig({ config: configPath }).rawConfig;
}

/** The settings of one `[env.<name>]`, with those that it inherits. */
export function readSettings(config: string, env: string): Unstable_Config {
  return fromWrangler("wrangler").unstable_readConfig({ config, env }, { hideWarnings: true });
}

export function readProject(given?: string): Project {
  const path = findConfig(given);
  return projectOf(path, readRawConfig(path), (name) => readSettings(path, name));
}

type WrittenPaths = Pick<Unstable_RawConfig, "tsconfig" | "build">;

/**
 * Wrangler makes these paths relative to the current folder, and does so twice where they are
 * inherited. So they are taken as written, and made absolute.
 */
function withPaths(root: string, config: Unstable_Config, written: WrittenPaths): Unstable_Config {
  const watched = [written.build?.watch_dir ?? "src"].flat();
  return {
    ...config,
    tsconfig: written.tsconfig && resolve(root, written.tsconfig),
    build: { ...config.build, watch_dir: watched.map((folder) => resolve(root, folder)) },
  };
}

export function projectOf(
  configPath: string,
  { env = {}, ...inherited }: WrittenPaths & { env?: Record<string, WrittenPaths> },
  settingsOf: (name: string) => Unstable_Config,
): Project {
  const root = dirname(configPath);
  const names = Object.keys(env);
  if (names.length === 0) {
    throw new Error(
      `${configPath} has no Workers. Give each its ${placeOf(configPath, "<name>")} with "main".`,
    );
  }
  const workers = names.map((name): Worker => {
    const config = withPaths(root, settingsOf(name), { ...inherited, ...env[name] });
    if (!config.main || !config.name) {
      throw new Error(
        `${placeOf(configPath, name)} in ${configPath} needs both "name" and "main".`,
      );
    }
    return { name, service: config.name, main: config.main, config };
  });
  for (const worker of workers) {
    const first = workers.find(({ service }) => service === worker.service);
    if (first && first !== worker) {
      throw new Error(
        `${placeOf(configPath, first.name)} and ${placeOf(configPath, worker.name)} are both named "${worker.service}", so one would replace the other.`,
      );
    }
  }
  return { root, configPath, workers };
}

export function findWorker(project: Project, name: string): Worker {
  const worker = project.workers.find((worker) => worker.name === name);
  if (worker) return worker;
  const names = project.workers.map((worker) => worker.name).join(", ");
  throw new Error(`No Worker "${name}" in ${project.configPath}. It has: ${names}.`);
}

/** A Worker's variables and secrets as `wrangler dev` sees them. Without a Worker, .dev.vars alone. */
export function devVars(configPath: string, worker?: Worker): Record<string, unknown> {
  const { vars = {}, secrets } = worker?.config ?? {};
  const found = fromWrangler("wrangler").unstable_getVarsForDev(
    configPath,
    undefined,
    vars,
    worker?.name,
    true,
    secrets,
  );
  return Object.fromEntries(Object.entries(found).map(([key, { value }]) => [key, value]));
}

/** The named Workers, or all of them when none is named. */
export function selectWorkers(project: Project, names: string[] = []): Worker[] {
  if (names.length === 0) return project.workers;
  return [...new Set(names)].map((name) => findWorker(project, name));
}

/** The deployed names of the other Workers that this one has a binding to. */
export function boundServices({ config, service }: Worker): string[] {
  const names: (string | undefined)[] = [
    ...(config.services ?? []).map((binding) => binding.service),
    ...config.durable_objects.bindings.map((binding) => binding.script_name),
    ...config.workflows.map((binding) => binding.script_name),
    ...(config.tail_consumers ?? []).map((consumer) => consumer.service),
  ];
  return [...new Set(names)].filter((name) => name !== undefined).filter((n) => n !== service);
}

/** The Workers and all that they are bound to, each after the ones it depends on. */
export function withDependencies(project: Project, workers: Worker[]): Worker[] {
  const seen = new Set<Worker>();
  const visit = (worker: Worker): Worker[] => {
    if (seen.has(worker)) return [];
    seen.add(worker);
    const bound = boundServices(worker);
    const others = project.workers.filter(({ service }) => bound.includes(service));
    return [...others.flatMap(visit), worker];
  };
  return workers.flatMap(visit);
}
