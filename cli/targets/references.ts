import { basename } from "node:path";
import type { Project } from "../project/config.ts";
import { SETTINGS_FILE } from "../project/settings.ts";
import type { Derived } from "./derived.ts";
import type { Entry } from "./stores.ts";
import type { Target } from "./targets.ts";

type Rename = (name: string) => string;

/** Points every reference to a Worker, a Workflow or a queue at the target's own. */
export function renameReferences(
  project: Project,
  target: Target,
  { worker, config, claims, problems }: Derived,
  account?: string,
): void {
  const claim = (kind: string, name: string): string => {
    claims.push({ kind, name, account });
    return name;
  };
  const service: Rename = (name) => {
    const inside = project.workers.some(({ service }) => service === name);
    const own = inside ? name + target.suffix : target.services[name];
    if (own) return claim("Worker", own);
    problems.push(
      `is bound to ${name}, which is not in ${basename(project.configPath)}. Add "${name}" = "<its name in ${target.name}>" to [targets.${target.name}.services] in ${SETTINGS_FILE}.`,
    );
    return name;
  };
  const queue: Rename = (name) => claim("queue", name + target.suffix);
  const workflow: Rename = (name) => claim("Workflow", name + target.suffix);

  const rename = (entries: unknown, fields: Record<string, Rename>): Entry[] | undefined =>
    (entries as Entry[] | undefined)?.map((entry) => {
      if (entry.environment) problems.push("has a binding with `environment`. Remove that field.");
      const renamed = Object.entries(fields)
        .filter(([field]) => entry[field] !== undefined)
        .map(([field, change]) => [field, change(entry[field] as string)]);
      return { ...entry, ...Object.fromEntries(renamed) };
    });

  for (const key of ["services", "tail_consumers", "streaming_tail_consumers"]) {
    config[key] = rename(config[key], { service });
  }
  config.workflows = rename(config.workflows, { name: workflow, script_name: service });
  const { durable_objects: objects, queues, migrations } = worker.config;
  config.durable_objects &&= {
    ...objects,
    bindings: rename(objects.bindings, { script_name: service }),
  };
  config.queues &&= {
    producers: rename(queues.producers, { queue }),
    consumers: rename(queues.consumers, { queue, dead_letter_queue: queue }),
  };
  if (migrations.length === 0) return;
  config.migrations = migrations.map((step) => ({
    ...step,
    transferred_classes: rename(step.transferred_classes, { from_script: service }),
  }));
}
