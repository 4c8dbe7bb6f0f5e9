import { existsSync, realpathSync } from "node:fs";
import { basename, dirname, join } from "node:path";

// `init` once put a wrangler.toml beside an app's JSON file, so that comes first.
const NAMES = ["wrangler.toml", "wrangler.json", "wrangler.jsonc"];

export function configIn(folder: string): string | undefined {
  return NAMES.map((name) => join(folder, name)).find((path) => existsSync(path));
}

/** The nearest configuration at or above a folder. */
export function nearestConfig(folder = process.cwd()): string | undefined {
  const above = dirname(folder);
  return configIn(folder) ?? (above === folder ? undefined : nearestConfig(above));
}

/** The given file, else the nearest one. */
export function findConfig(given?: string): string {
  if (given !== undefined) {
    if (!existsSync(given)) throw new Error(`${given} does not exist.`);
    // The bundler resolves links, and wrangler compares its paths with those of the configuration.
    return join(realpathSync(dirname(given)), basename(given));
  }
  const path = nearestConfig();
  if (path) return path;
  throw new Error(
    `No wrangler.toml or wrangler.jsonc in ${process.cwd()} or above. Name one with --config.`,
  );
}

/** The project's folder. Work against a URL alone needs no project. */
export function rootOf({ config, url }: { config?: string; url?: URL }): string {
  try {
    return dirname(findConfig(config));
  } catch (error) {
    if (url && !config) return process.cwd();
    throw error;
  }
}
