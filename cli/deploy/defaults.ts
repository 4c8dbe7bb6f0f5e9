import { existsSync, realpathSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Unstable_Config } from "wrangler";
import { readRawConfig } from "../project/config.ts";
import type { Project, Worker } from "../project/config.ts";
import { withTemporary } from "./temporary.ts";

type Defaults = Partial<Pick<Unstable_Config, "preview_urls" | "observability" | "base_dir">>;

/**
 * What a deployment adds to the settings that a Worker states. Left to itself, Cloudflare keeps
 * each old version at a public URL, where a revoked key still works, and it stores no logs.
 */
export function defaultsFor({ config }: Worker): Defaults {
  const { preview_urls, observability, base_dir } = config;
  // Wrangler does not follow a link, such as pnpm's, and would upload the modules there twice.
  const real = base_dir && existsSync(base_dir) ? realpathSync(base_dir) : base_dir;
  const logs = observability?.logs?.enabled ?? observability?.enabled;
  return {
    ...(preview_urls === undefined && { preview_urls: false }),
    ...(logs === undefined && { observability: { ...observability, enabled: true } }),
    ...(real !== base_dir && { base_dir: real }),
  };
}

/** Gives `use` the project with these defaults. Wrangler has no flags for them, so it reads a copy. */
export function withDefaults(
  project: Project,
  worker: Worker,
  use: (copy: Project) => Promise<void>,
): Promise<void> {
  const defaults = defaultsFor(worker);
  if (Object.keys(defaults).length === 0) return use(project);
  const raw = readRawConfig(project.configPath);
  const env = { ...raw.env, [worker.name]: { ...raw.env?.[worker.name], ...defaults } };
  // Beside the original, so that every path in it means the same.
  const configPath = join(dirname(project.configPath), `.wrangler.${process.pid}.json`);
  return withTemporary(configPath, () => {
    writeFileSync(configPath, JSON.stringify({ ...raw, env }, null, 2));
    return use({ ...project, configPath });
  });
}
