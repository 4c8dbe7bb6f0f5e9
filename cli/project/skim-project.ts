import {
  experimental_readRawConfig,
  normalizeAndValidateConfig,
} from "@cloudflare/workers-utils/config";
import type { Unstable_Config } from "wrangler";
import { readTextFile } from "../read-text-file.ts";
import { projectOf, readSettings } from "./config.ts";
import type { Project } from "./config.ts";
import { findConfig } from "./find-config.ts";

/**
 * The project, for bundling alone. Wrangler takes half a second to load, and its reader a tenth of
 * that. Our copy of the reader may be older than the project's wrangler, so it may drop a new kind
 * of binding, and wrangler has the last word on a file that it refuses.
 */
export function skimProject(given?: string): Project {
  const path = findConfig(given);
  readTextFile(path);
  const { rawConfig } = experimental_readRawConfig({ config: path });
  return projectOf(path, rawConfig, (env) => {
    const { config, diagnostics } = normalizeAndValidateConfig(rawConfig, path, path, { env });
    return diagnostics.hasErrors() ? readSettings(path, env) : (config as Unstable_Config);
  });
}
