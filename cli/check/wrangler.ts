import * as v from "valibot";
import type { Finding, Need } from "../../shared/tooling.ts";
import { bridgedUpstreams } from "../bridge/local.ts";
import type { Project } from "../project/config.ts";
import type { LoadedWorker } from "../project/load.ts";
import { bindingsOf } from "../project/needs.ts";
import { readTable } from "../project/settings.ts";
import { readTextFile } from "../read-text-file.ts";
import { buildFindings } from "./build.ts";
import { classFindings } from "./classes.ts";
import { sourcesOf } from "./locate.ts";
import { findingsAbout, needFindings } from "./needs.ts";

/** Whether a need may be met by the time of a deployment. `targets` is their table, as JSON. */
function comesLater(worker: LoadedWorker, targets: string): (need: Need) => boolean {
  const { vars } = worker.config;
  const bridged = bridgedUpstreams(worker, vars).map(({ url }) => url);
  // An empty variable is a blank to fill in, and a target or a bridge may bring its own.
  const declared = (name: string): boolean =>
    name in vars || bridged.includes(name) || targets.includes(`"${name}":`);
  return ({ kind, name }) => kind === "secret" || (kind === "variable" && declared(name));
}

function* unreadFindings(worker: LoadedWorker): Generator<Finding> {
  const needs = worker.served?.needs ?? [];
  const spare = Object.keys(bindingsOf(worker)).filter(
    (name) =>
      !/^(TOOLMASK|OTEL)_/.test(name) &&
      !needs.some((need) => need.name === name || name in (need.when ?? {})),
  );
  // The entry may read it by itself, outside any mask.
  const source = spare.length > 0 ? sourcesOf(worker).map((path) => readTextFile(path)) : [];
  for (const name of spare.filter((one) => !source.some((text) => text.includes(one)))) {
    const fix = "Remove it, or correct its name.";
    yield findingsAbout(worker)("warning", `Nothing in it reads ${name}.`, fix, name);
  }
}

/** Where wrangler.toml and the needs of the Workers with masks differ. */
export function wranglerFindings(project: Project, workers: LoadedWorker[]): Finding[] {
  const targets = JSON.stringify(readTable(project.root, "targets", v.unknown()));
  return workers
    .filter(({ served }) => served)
    .flatMap((worker) => [
      ...needFindings(project, worker, undefined, comesLater(worker, targets)),
      ...unreadFindings(worker),
      ...classFindings(project, workers, worker),
      ...buildFindings(project, worker),
    ]);
}
