import { dirname } from "node:path";
import type { Finding } from "../../shared/tooling.ts";
import { passesCheck, printFindings } from "../check/gate.ts";
import { locate } from "../check/locate.ts";
import { migrationsOf } from "../local/migrations.ts";
import { selectWorkers, withDependencies } from "../project/config.ts";
import type { Project, Worker } from "../project/config.ts";
import { loadWorkers } from "../project/load.ts";
import { readTextFile } from "../read-text-file.ts";
import { pinFindings } from "../registry/pins.ts";
import { prepare } from "../targets/prepare.ts";
import { chooseTarget, readTargets } from "../targets/targets.ts";
import type { TargetOptions } from "../targets/targets.ts";
import { withDefaults } from "./defaults.ts";
import { preflight } from "../check/deployment/preflight.ts";
import { lacksStateKey, withNewStateKey } from "./state-key.ts";
import { databaseExists, deployedSecrets, run } from "./wrangler.ts";

interface Step {
  worker: Worker;
  /** The bindings of the databases to migrate. */
  databases: string[];
  newStateKey: boolean;
}

function databasesOf(project: Project, worker: Worker): string[] {
  return migrationsOf(dirname(project.configPath), worker).map(({ binding, files }) => {
    // Wrangler would store garbled text from a file that is not UTF-8.
    for (const { filePath } of files) readTextFile(filePath);
    return binding;
  });
}

/** New code finds its tables ready, except in a database that the deployment itself creates. */
async function deployWorker(
  project: Project,
  { worker, databases, newStateKey }: Step,
): Promise<void> {
  // With no stdin wrangler asks nothing. A declined migration would exit 0, and the code would follow.
  const migrate = (binding: string): Promise<void> =>
    run(project, worker, ["d1", "migrations", "apply", binding, "--remote"], "ignore");
  const existing = databases.filter((binding) => databaseExists(project, worker, binding));
  for (const binding of existing) await migrate(binding);
  if (newStateKey)
    await withNewStateKey((path) => run(project, worker, ["deploy", "--secrets-file", path]));
  else await run(project, worker, ["deploy"]);
  for (const binding of databases) if (!existing.includes(binding)) await migrate(binding);
}

/** Checks every Worker before it deploys any, and deploys each after those it is bound to. */
export async function deploy(
  source: Project,
  names: string[],
  { dryRun, target: name }: TargetOptions & { dryRun?: boolean },
): Promise<void> {
  const targets = readTargets(source);
  const target = chooseTarget(targets, name);
  const wanted = withDependencies(source, selectWorkers(source, names));
  const chosen = wanted.map(({ name }) => name);
  if (!(await passesCheck(source, chosen))) throw new Error("Nothing was deployed.");
  const project = target ? prepare(source, targets, target, wanted) : source;
  const workers = await loadWorkers(project, selectWorkers(project, chosen));

  const plan: Step[] = [];
  const findings: Finding[] = [];
  for (const worker of workers) {
    if (!dryRun) console.error(`Checking ${worker.name}`);
    const secrets = dryRun ? undefined : deployedSecrets(project, worker);
    const newStateKey = secrets !== undefined && lacksStateKey(worker, secrets);
    plan.push({ worker, databases: databasesOf(project, worker), newStateKey });
    findings.push(...(await preflight(project, worker, { secrets, target })));
    findings.push(...pinFindings(project, worker, dryRun));
  }
  if (!printFindings(locate(source, workers, findings))) throw new Error("Nothing was deployed.");

  for (const [index, step] of plan.entries()) {
    const { worker, databases } = step;
    const as = target ? ` as ${worker.service}, in ${target.name}` : "";
    console.log(`\n[${index + 1}/${plan.length}] ${worker.name}${as}`);
    await withDefaults(project, worker, async (complete) => {
      if (!dryRun) return deployWorker(complete, step);
      await run(complete, worker, ["deploy", "--dry-run"]);
      for (const binding of databases) console.log(`Would apply the new migrations of ${binding}.`);
    });
  }
}
