import { existsSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { found } from "../../shared/tooling.ts";
import type { Finding } from "../../shared/tooling.ts";
import type { Project } from "../project/config.ts";
import type { LoadedWorker } from "../project/load.ts";

const SDK_FOLDER = join("shared", "server", "sdk");

/** A workspace may hoist toolmask, and pnpm links it, so `base_dir` can miss its real folder. */
function* sdkElsewhere({ root }: Project, worker: LoadedWorker): Generator<Finding> {
  const { base_dir, find_additional_modules } = worker.config;
  if (!find_additional_modules || !base_dir) return;
  const real = worker.inputs.map(dirname).find((folder) => folder.endsWith(SDK_FOLDER));
  const exists = existsSync(base_dir);
  // Any other folder holds the project's own modules.
  if (!real || real === base_dir || (exists && !base_dir.endsWith(SDK_FOLDER))) return;
  yield found(
    "build",
    exists
      ? "base_dir is not the real folder of toolmask's MCP SDK, so wrangler would upload that twice."
      : "base_dir names a folder that does not exist.",
    `Set base_dir = ${JSON.stringify(relative(root, real).replaceAll("\\", "/"))}.`,
    { worker: worker.name, argument: "base_dir", level: exists ? "warning" : "error" },
  );
}

/** Settings with which a Worker that serves masks is built badly. */
export function buildFindings(project: Project, worker: LoadedWorker): Finding[] {
  return [...sdkElsewhere(project, worker)];
}
