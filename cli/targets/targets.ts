import * as v from "valibot";
import { KEYS_VARIABLE } from "../../shared/tooling.ts";
import type { Project } from "../project/config.ts";
import { placeOf } from "../project/place.ts";
import { readTable, SETTINGS_FILE } from "../project/settings.ts";

const Word = v.pipe(v.string(), v.regex(/^\S+$/, "must not be empty or have spaces"));
const Vars = v.pipe(
  v.record(v.string(), v.unknown()),
  v.check(
    (vars) => !(KEYS_VARIABLE in vars),
    `must not set ${KEYS_VARIABLE}. Use: toolmask key add <caller> <worker> --target <name>`,
  ),
);

const WorkerSettings = v.strictObject({
  // Wrangler validates the rest of a route.
  routes: v.optional(v.array(v.union([Word, v.looseObject({ pattern: Word })]))),
  workers_dev: v.optional(v.boolean()),
  vars: v.optional(Vars),
  ids: v.optional(v.record(v.string(), Word)),
  keys: v.optional(v.union([v.string(), v.array(v.unknown())])),
});

const TargetSettings = v.strictObject({
  account_id: v.optional(v.pipe(v.string(), v.regex(/^[\w-]+$/, "is not an account's id"))),
  suffix: v.optional(
    v.pipe(v.string(), v.regex(/^([a-z\d-]*[a-z\d])?$/, 'must be like "-staging", or empty')),
  ),
  vars: v.optional(Vars),
  subdomain: v.optional(
    v.pipe(v.string(), v.regex(/^[a-z\d-]+$/, "must be the part before .workers.dev")),
  ),
  services: v.optional(v.record(v.string(), Word), {}),
  workers: v.optional(v.record(v.string(), WorkerSettings), {}),
});

const Targets = v.record(
  v.pipe(
    v.string(),
    v.regex(/^[a-z\d]+(-[a-z\d]+)*$/, "name it with lower-case letters, digits and hyphens"),
  ),
  TargetSettings,
);

export type Target = v.InferOutput<typeof TargetSettings> & { name: string; suffix: string };

export interface TargetOptions {
  target?: string;
}

export function readTargets(project: Project): Target[] {
  return Object.entries(readTable(project.root, "targets", Targets)).map(([name, target]) => {
    for (const worker of Object.keys(target.workers)) {
      if (project.workers.some(({ name }) => name === worker)) continue;
      const place = `${SETTINGS_FILE}: targets.${name}.workers.${worker}`;
      throw new Error(
        `${place} matches no ${placeOf(project.configPath, worker)} in ${project.configPath}.`,
      );
    }
    return { ...target, name, suffix: target.suffix ?? `-${name}` };
  });
}

const namesOf = (targets: Target[]): string => targets.map(({ name }) => name).join(", ");

export function findTarget(targets: Target[], name: string): Target {
  const target = targets.find((target) => target.name === name);
  if (target) return target;
  const advice = targets.length > 0 ? `It has: ${namesOf(targets)}.` : `Add [targets.${name}].`;
  throw new Error(`No target "${name}" in ${SETTINGS_FILE}. ${advice}`);
}

/** The named target, else the only one. A project with none deploys the Workers of wrangler.toml. */
export function chooseTarget(targets: Target[], name?: string): Target | undefined {
  if (name !== undefined) return findTarget(targets, name);
  if (targets.length <= 1) return targets[0];
  throw new Error(`Choose one of ${namesOf(targets)} with --target.`);
}

/** Where a target takes a Worker's settings. */
export function placeInTarget(target: Target, worker: string, table?: string): string {
  return `[targets.${target.name}.workers.${worker}${table ? `.${table}` : ""}] in ${SETTINGS_FILE}`;
}

/** A Worker's keys in a target, as the variable that it reads them from. */
export function keyVariable(target: Target, worker: string): Record<string, unknown> {
  const keys = target.workers[worker]?.keys;
  return keys === undefined ? {} : { [KEYS_VARIABLE]: keys };
}
