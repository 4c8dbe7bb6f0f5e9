import { relative } from "node:path";
import { found } from "../../shared/tooling.ts";
import type { Finding } from "../../shared/tooling.ts";
import type { Project, Worker } from "../project/config.ts";
import type { LoadedWorker } from "../project/load.ts";
import { SIGN_IN_CLASS } from "../project/sign-in-worker.ts";
import { placeOf } from "../project/place.ts";
import { fromWrangler } from "../toolchain.ts";

/** The Durable Object classes that a Worker has after all its migrations, and whether each is on SQLite. */
function createdClasses({ config: { migrations, exports } }: Worker): Map<string, boolean> {
  // Wrangler's own reading knows no transfers. Their storage is not stated, so it is trusted.
  const steps = migrations.map((step) => ({
    ...step,
    new_sqlite_classes: [
      ...(step.new_sqlite_classes ?? []),
      ...(step.transferred_classes ?? []).map(({ to }) => to),
    ],
  }));
  return fromWrangler("wrangler").unstable_getDurableObjectClassNameToUseSQLiteMap(steps, exports);
}

/** The Durable Objects and Workflows that a Worker is bound to, and that would not be there. */
export function* classFindings(
  project: Project,
  workers: LoadedWorker[],
  worker: LoadedWorker,
): Generator<Finding> {
  const { durable_objects: objects, workflows } = worker.config;
  const bindings = [
    ...objects.bindings.map((one) => ({ ...one, binding: one.name, durable: true })),
    ...workflows.map((one) => ({ ...one, durable: false })),
  ];
  for (const { binding, class_name: name, script_name = worker.service, durable } of bindings) {
    const finding = (level: Finding["level"], problem: string, fix: string): Finding =>
      found("wrangler", `${binding} is bound to ${name} in "${script_name}", ${problem}.`, fix, {
        worker: worker.name,
        argument: binding,
        level,
      });
    const host = workers.find(({ service }) => service === script_name);
    if (!host) {
      const fix = "Correct script_name and class_name, or add the Worker that hosts the class.";
      yield finding("warning", "which no Worker here declares", fix);
    } else if (!host.exports.includes(name)) {
      const problem = `which ${relative(project.root, host.main)} does not export`;
      yield finding("error", problem, "Export the class there, or correct class_name.");
    } else if (durable) {
      const onSqlite = createdClasses(host).get(name);
      const fix = `List it under new_sqlite_classes in the migrations of ${placeOf(project.configPath, host.name)}.`;
      if (onSqlite === undefined) yield finding("warning", "which no migration creates", fix);
      if (
        onSqlite === false &&
        ["ConversationObject", "UsageObject", SIGN_IN_CLASS].includes(name)
      ) {
        yield finding("error", "which is created without the SQLite storage that it needs", fix);
      }
    }
  }
}
