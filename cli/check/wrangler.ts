import { quote } from "shlex";
import * as v from "valibot";
import { unstable_convertConfigBindingsToStartWorkerBindings as bindingsOf } from "wrangler";
import { found } from "../../shared/tooling.ts";
import type { Finding } from "../../shared/tooling.ts";
import { bridgedUpstreams } from "../bridge/local.ts";
import type { Project } from "../project/config.ts";
import type { LoadedWorker } from "../project/load.ts";
import { placeInConfig, unmetNeeds } from "../project/needs.ts";
import { readTable } from "../project/settings.ts";
import { readTextFile } from "../read-text-file.ts";
import { buildFindings } from "./build.ts";
import { classFindings } from "./classes.ts";
import { sourcesOf } from "./locate.ts";

function* outOfStep(worker: LoadedWorker, targets: string): Generator<Finding> {
  const { config, served } = worker;
  const about = (argument: string, level: Finding["level"]): Partial<Finding> => ({
    worker: worker.name,
    argument,
    level,
  });
  const bridged = bridgedUpstreams(worker, config.vars).map(({ url }) => url);
  for (const need of unmetNeeds(worker, config.vars)) {
    const { kind, name } = need;
    // An empty variable is a blank to fill in, and a target or a bridge may bring its own.
    const declared =
      name in config.vars || bridged.includes(name) || targets.includes(`"${name}":`);
    if (kind === "secret" || (kind === "variable" && declared)) continue;
    yield found(
      "wrangler",
      `It needs the ${kind} ${name}, which is not configured.`,
      `Add it to ${placeInConfig(worker, need)}.`,
      // A secret can stand in for a variable.
      about(name, kind === "binding" ? "error" : "warning"),
    );
  }
  const needs = served?.needs ?? [];
  for (const name of new Set(
    needs.filter(({ kind }) => kind === "secret").map(({ name }) => name),
  )) {
    if (!config.vars[name]) continue;
    const fix = `Move it to .dev.vars, and run: wrangler secret put ${quote(name)} --env ${quote(worker.name)}`;
    yield found("wrangler", `The secret ${name} is plain text in vars.`, fix, about(name, "error"));
  }
  const spare = Object.keys(bindingsOf(config) ?? {}).filter(
    (name) =>
      !/^(TOOLMASK|OTEL)_/.test(name) &&
      !needs.some((need) => need.name === name || name in (need.when ?? {})),
  );
  // The entry may read it by itself, outside any mask.
  const source = spare.length > 0 ? sourcesOf(worker).map((path) => readTextFile(path)) : [];
  for (const name of spare.filter((one) => !source.some((text) => text.includes(one)))) {
    const fix = "Remove it, or correct its name.";
    yield found("wrangler", `Nothing in it reads ${name}.`, fix, about(name, "warning"));
  }
}

/** Where wrangler.toml and the needs of the Workers with masks differ. */
export function wranglerFindings(project: Project, workers: LoadedWorker[]): Finding[] {
  const targets = JSON.stringify(readTable(project.root, "targets", v.unknown()));
  return workers
    .filter(({ served }) => served)
    .flatMap((worker) => [
      ...outOfStep(worker, targets),
      ...classFindings(project, workers, worker),
      ...buildFindings(project, worker),
    ]);
}
