import type { Project } from "../project/config.ts";
import type { LoadedWorker } from "../project/load.ts";
import { checkProject } from "./check-project.ts";
import { findingText } from "./report.ts";

/** Prints the findings for `dev` and `deploy`, and answers whether none is an error. */
export async function passesCheck(
  project: Project,
  names: string[],
  loaded?: LoadedWorker[],
): Promise<boolean> {
  const { findings } = await checkProject(project, names, { loaded });
  // Both commands report on variables and bindings themselves, with the secrets in view.
  const open = findings.filter(({ rule, waived }) => !waived && rule !== "wrangler");
  for (const finding of open) console.error(findingText(finding));
  return open.every(({ level }) => level !== "error");
}
