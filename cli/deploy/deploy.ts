import { migrationsOf } from "../local/migrations.ts";
import { selectWorkers, withDependencies, type Project, type Worker } from "../project/config.ts";
import { loadWorkers } from "../project/load.ts";
import { preflight, type Finding } from "./preflight.ts";
import { databaseExists, deployedSecrets, run } from "./wrangler.ts";

/** New code finds its tables ready, except in a database that the deployment itself creates. */
function deployWorker(project: Project, worker: Worker, databases: string[]): void {
  // With no stdin wrangler asks nothing. A declined migration would exit 0, and the code would follow.
  const migrate = (binding: string): void =>
    run(project, worker, ["d1", "migrations", "apply", binding, "--remote"], "ignore");
  const existing = databases.filter((binding) => databaseExists(project, worker, binding));
  existing.forEach(migrate);
  run(project, worker, ["deploy"]);
  databases.filter((binding) => !existing.includes(binding)).forEach(migrate);
}

/** Checks every Worker before it deploys any, and deploys each after those it is bound to. */
export async function deploy(project: Project, names: string[], dryRun: boolean): Promise<void> {
  const workers = await loadWorkers(
    project,
    withDependencies(project, selectWorkers(project, names)),
  );
  const plan = workers.map((worker) => ({
    worker,
    databases: migrationsOf(project.root, worker).map(({ binding }) => binding),
  }));

  const findings: Finding[] = [];
  for (const worker of workers) {
    if (!dryRun) console.error(`Checking ${worker.name}`);
    const secrets = dryRun ? undefined : deployedSecrets(project, worker);
    findings.push(...(await preflight(project, worker, secrets)));
  }
  for (const { fatal, text } of findings) console.error(`${fatal ? "error" : "warning"}: ${text}`);
  if (findings.some(({ fatal }) => fatal)) throw new Error("Nothing was deployed.");

  for (const [index, { worker, databases }] of plan.entries()) {
    console.log(`\n[${index + 1}/${plan.length}] ${worker.name}`);
    if (dryRun) {
      run(project, worker, ["deploy", "--dry-run"]);
      for (const binding of databases) console.log(`Would apply the new migrations of ${binding}.`);
    } else {
      deployWorker(project, worker, databases);
    }
  }
}
