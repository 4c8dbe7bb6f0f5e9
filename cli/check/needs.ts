import { relative } from "node:path";
import { quote } from "shlex";
import { found } from "../../shared/tooling.ts";
import type { Finding, Need } from "../../shared/tooling.ts";
import type { Project } from "../project/config.ts";
import type { LoadedWorker } from "../project/load.ts";
import { placeInConfig, unmetNeeds } from "../project/needs.ts";
import { placeOf } from "../project/place.ts";
import { placeInTarget } from "../targets/targets.ts";
import type { Target } from "../targets/targets.ts";

/** What `deploy` knows, and `check` does not. */
export interface Deployment {
  /** Their names. A dry run asks no server, so it has none. */
  secrets?: string[];
  target?: Target;
}

/** Makes the findings about one Worker's configuration. */
export function findingsAbout(worker: { name: string }) {
  return (level: Finding["level"], message: string, fix: string, argument?: string): Finding =>
    found("wrangler", message, fix, { worker: worker.name, argument, level });
}

/** A Worker's variables, and `true` for each secret that is known to be set. */
export function varsOf({ config }: LoadedWorker, secrets: string[] = []): Record<string, unknown> {
  return { ...Object.fromEntries(secrets.map((secret) => [secret, true])), ...config.vars };
}

export function placeOfVars({ name, config }: LoadedWorker, target?: Target): string {
  return target ? placeInTarget(target, name, "vars") : placeOf(config.configPath!, name, "vars");
}

/** The variables, secrets and bindings that a Worker lacks, or has in the wrong place. */
export function* needFindings(
  project: Project,
  worker: LoadedWorker,
  deployment?: Deployment,
  comesLater: (need: Need) => boolean = () => false,
): Generator<Finding> {
  const { secrets, target } = deployment ?? {};
  const finding = findingsAbout(worker);
  const file = target ? ` --config ${quote(relative(".", project.configPath))}` : "";
  const put = (name: string): string =>
    `wrangler secret put ${quote(name)} --env ${quote(worker.name)}${file}`;

  for (const need of unmetNeeds(worker, varsOf(worker, secrets))) {
    const { kind, name } = need;
    if (comesLater(need)) continue;
    // A secret can stand in for a variable, so only a real deployment knows that one is missing.
    const level = kind === "binding" || secrets ? "error" : "warning";
    const message =
      kind === "secret" && !secrets
        ? `It needs secret ${name}, which a dry run cannot check.`
        : `It lacks ${kind} ${name}.`;
    const place = kind === "binding" ? placeInConfig(worker, need) : placeOfVars(worker, target);
    const fix = kind === "secret" ? `Run: ${put(name)}` : `Add it to ${place}.`;
    yield finding(level, message, fix, name);
  }

  const needed = (worker.served?.needs ?? []).filter(({ kind }) => kind === "secret");
  for (const name of new Set(needed.map(({ name }) => name))) {
    if (!worker.config.vars[name]) continue;
    // The Worker would run, and a deployment's findings cannot be waived.
    const level = deployment ? "warning" : "error";
    const fix = `Move it to .dev.vars, and run: ${put(name)}`;
    yield finding(level, `The secret ${name} is plain text in vars.`, fix, name);
  }
}
