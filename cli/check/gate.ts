import type { Project } from "../project/config.ts";
import type { LoadedWorker } from "../project/load.ts";
import { checkProject } from "./check-project.ts";
import type { Located } from "./locate.ts";
import { findingText } from "./report.ts";

/** Prints findings, and answers whether none is an error. */
export function printFindings(findings: Located[]): boolean {
  for (const finding of findings) console.error(findingText(finding));
  return findings.every(({ level }) => level !== "error");
}

/** Runs `check` for `dev` and `deploy`. */
export async function passesCheck(
  project: Project,
  names: string[],
  loaded?: LoadedWorker[],
): Promise<boolean> {
  const { findings } = await checkProject(project, names, { loaded });
  // Both commands report on variables and bindings themselves, with the secrets in view.
  const open = findings.filter(({ rule, waived }) => !waived && rule !== "wrangler");
  return printFindings(open);
}
