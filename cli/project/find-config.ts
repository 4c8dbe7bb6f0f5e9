import { existsSync, realpathSync } from "node:fs";
import { basename, dirname, join } from "node:path";

/** The given file, else the nearest wrangler.toml at or above the current folder. */
export function findConfig(given?: string): string {
  if (given !== undefined) {
    if (!existsSync(given)) throw new Error(`${given} does not exist.`);
    // The bundler resolves links, and wrangler compares its paths with those of the configuration.
    return join(realpathSync(dirname(given)), basename(given));
  }
  for (let folder = process.cwd(); ; folder = dirname(folder)) {
    const path = join(folder, "wrangler.toml");
    if (existsSync(path)) return path;
    if (folder === dirname(folder)) {
      throw new Error(`No wrangler.toml in ${process.cwd()} or above. Name one with --config.`);
    }
  }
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
