import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import { readProject, readRawConfig } from "../project/config.ts";
import type { Project, Worker } from "../project/config.ts";
import { derive } from "./derive.ts";
import type { Derived } from "./derived.ts";
import { overlaps } from "./overlap.ts";
import type { Entry } from "./stores.ts";
import type { Target } from "./targets.ts";

/** Wrangler reads paths from the folder of the file that has them. */
function movePaths(root: string, folder: string, { config, worker }: Derived): Entry {
  const move = (path: unknown): string | undefined =>
    typeof path === "string"
      ? relative(folder, resolve(root, path)).replaceAll("\\", "/")
      : undefined;
  const assets = config.assets as Entry | undefined;
  const usual = existsSync(join(root, "migrations")) ? "migrations" : undefined;
  return {
    ...config,
    main: move(worker.main),
    tsconfig: move(config.tsconfig),
    base_dir: move(config.base_dir),
    assets: assets && { ...assets, directory: move(assets.directory) },
    d1_databases: (config.d1_databases as Entry[] | undefined)?.map((database) => ({
      ...database,
      migrations_dir: move(database.migrations_dir ?? usual),
      migrations_pattern: move(database.migrations_pattern),
    })),
  };
}

/**
 * The project as a target deploys it, with its configuration in a file that wrangler can read.
 * It throws if one of the `wanted` Workers cannot be derived, or if any two targets overlap.
 */
export function prepare(
  project: Project,
  targets: Target[],
  target: Target,
  wanted: Worker[],
): Project {
  const { root } = project;
  const raw = readRawConfig(project.configPath);
  const all = new Map(targets.map((each) => [each.name, derive(project, raw, each)]));
  const workers = all.get(target.name)!;
  const problems = [
    ...workers
      .filter(({ worker }) => wanted.includes(worker))
      .flatMap(({ worker, problems }) => problems.map((text) => `${worker.name} ${text}`)),
    ...overlaps(project, all),
  ];
  for (const problem of new Set(problems)) console.error(`error: ${problem}`);
  if (problems.length > 0) throw new Error("Nothing was deployed.");

  const folder = join(root, ".toolmask", "targets");
  const path = join(folder, `${target.name}.json`);
  const alias = Object.entries(raw.alias ?? {}).map(([from, to]) => [
    from,
    to.startsWith(".") ? resolve(root, to) : to,
  ]);
  // A Worker with a problem may still point outside the target, so plain wrangler must not find it.
  const env = workers
    .filter(({ problems }) => problems.length === 0)
    .map((derived) => [derived.worker.name, movePaths(root, folder, derived)]);
  const config = {
    keep_vars: raw.keep_vars,
    send_metrics: raw.send_metrics,
    dependencies_instrumentation: raw.dependencies_instrumentation,
    alias: Object.fromEntries(alias),
    env: Object.fromEntries(env),
  };
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, ".gitignore"), "*\n");
  writeFileSync(path, `${JSON.stringify(config, null, 2)}\n`);
  return { ...readProject(path), root };
}
