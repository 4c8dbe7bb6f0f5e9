// Runs one tool set and its own copy of the service, until its pid file is removed. rig.ts starts it.
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { startRuntime } from "../../cli/local/runtime.ts";
import type { Runtime } from "../../cli/local/runtime.ts";
import { readProject, selectWorkers, withDependencies } from "../../cli/project/config.ts";
import { HOST_KEYS } from "../../test/support/clients.ts";
import { draftedWorker } from "./drafts.ts";
import { giteaService } from "./gitea/service.ts";
import { kubernetesService } from "./kubernetes/service.ts";
import { rabbitmqService } from "./rabbitmq/service.ts";
import { serveRawTools } from "./raw-tools.ts";
import { FOLDER, pidFile, runFile } from "./runs.ts";
import type { Run } from "./runs.ts";
import type { Service } from "./service.ts";

function startWorker({ config, name, vars }: Service["worker"]): Promise<Runtime> {
  const project = readProject(config);
  return startRuntime({
    project,
    workers: withDependencies(project, selectWorkers(project, [name])),
    vars: () => ({ ...vars, TOOLMASK_API_KEYS: JSON.stringify(HOST_KEYS) }),
    log: console.log,
  });
}

const services = { gitea: giteaService, kubernetes: kubernetesService, rabbitmq: rabbitmqService };
const set = process.argv[2]!;
const service = await services[set.split("-")[0] as keyof typeof services]();
try {
  const folder = join(FOLDER, `${set}-${Date.now()}`);
  mkdirSync(folder);
  const worker = set.endsWith("drafts")
    ? await draftedWorker(service, join(folder, "project"))
    : service.worker;
  const workers = !set.endsWith("raw") && (await startWorker(worker));
  const run: Run = {
    folder,
    mcp: workers ? `${workers.origin}/${service.worker.name}/mcp` : await serveRawTools(service),
    api: service.api,
    authorization: service.authorization,
  };
  writeFileSync(runFile(set), JSON.stringify(run));
  process.send!("ready");
  // With a Worker loaded, a signal ends this process at once and leaves the service running.
  while (existsSync(pidFile(set))) await setTimeout(250);
  if (workers) await workers.close();
} finally {
  await service.close();
}
process.exit();
