import { existsSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { found, providerPackage } from "../../shared/tooling.ts";
import type { Finding } from "../../shared/tooling.ts";
import { installCommand, isInstalled } from "../packages.ts";
import type { Project } from "../project/config.ts";
import type { LoadedWorker } from "../project/load.ts";
import { installedAt } from "../scaffold/installed-at.ts";
import { SDK_FOLDER } from "../scaffold/project-files.ts";

/** The part of a path that lies in toolmask, where the path goes through pnpm's store. */
const IN_STORE = /\/\.pnpm\/[^/]+\/node_modules\/toolmask\/(.+)/;
const HASHED = "names a folder in pnpm's store, whose name changes with each upgrade.";

const slashed = (path: string): string => path.replaceAll("\\", "/");

function baseDirProblem(folder: string, sdk: string): [string, Finding["level"]] | undefined {
  if (!existsSync(folder)) return ["names a folder that does not exist.", "error"];
  if (IN_STORE.test(slashed(folder))) return [HASHED, "warning"];
  // Any other folder holds the project's own modules.
  if (!slashed(folder).endsWith(SDK_FOLDER) || !existsSync(sdk)) return undefined;
  if (realpathSync(folder) === realpathSync(sdk)) return undefined;
  return ["is in another copy of toolmask, so wrangler would upload the MCP SDK twice.", "warning"];
}

function* baseDir({ root }: Project, { name, config }: LoadedWorker): Generator<Finding> {
  if (!config.find_additional_modules || !config.base_dir) return;
  const sdk = `${installedAt(root)}/${SDK_FOLDER}`;
  const [problem, level] = baseDirProblem(config.base_dir, join(root, sdk)) ?? [];
  if (!problem) return;
  const fix = `Set base_dir = ${JSON.stringify(sdk)}.`;
  yield found("build", `base_dir ${problem}`, fix, { worker: name, argument: "base_dir", level });
}

function* migrationsDirs({ root }: Project, { name, config }: LoadedWorker): Generator<Finding> {
  for (const { migrations_dir = "" } of config.d1_databases) {
    const inside = IN_STORE.exec(slashed(migrations_dir))?.[1];
    if (!inside) continue;
    const fix = `Set migrations_dir = ${JSON.stringify(`${installedAt(root)}/${inside}`)}.`;
    const about = { worker: name, argument: "migrations_dir", level: "warning" } as const;
    yield found("build", `migrations_dir ${HASHED}`, fix, about);
  }
}

/** A build leaves out the providers that are not installed, since it cannot know the one in use. */
function* provider({ name, config, served }: LoadedWorker): Generator<Finding> {
  const { MODEL } = config.vars;
  if (typeof MODEL !== "string" || !served?.needs.some((need) => need.name === "MODEL")) return;
  const needed = providerPackage(MODEL);
  if (!needed || isInstalled(needed)) return;
  yield found(
    "build",
    `MODEL needs the package ${needed}, which is not installed.`,
    `Run: ${installCommand(needed)}`,
    { worker: name, argument: "MODEL", level: "error" },
  );
}

/** Settings with which a Worker that serves masks is built badly. */
export function buildFindings(project: Project, worker: LoadedWorker): Finding[] {
  return [...baseDir(project, worker), ...migrationsDirs(project, worker), ...provider(worker)];
}
