// Runs one tool set and its own copy of the service, until its pid file is removed. rig.ts starts it.
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { HOST_KEYS } from "../../test/support/clients.ts";
import { startWorkers } from "../../test/support/workers.ts";
import { giteaService } from "./gitea/service.ts";
import { rabbitmqService } from "./rabbitmq/service.ts";
import { serveRawTools } from "./raw-tools.ts";
import { FOLDER, pidFile, runFile } from "./runs.ts";
import type { Run } from "./runs.ts";

const set = process.argv[2]!;
const service = await (set.startsWith("gitea") ? giteaService() : rabbitmqService());
try {
  const vars = { ...service.worker.vars, TOOLMASK_API_KEYS: JSON.stringify(HOST_KEYS) };
  const workers = set.endsWith("masked") && (await startWorkers({ ...service.worker, vars }));
  const run: Run = {
    folder: join(FOLDER, `${set}-${Date.now()}`),
    mcp: workers ? workers.url(service.worker.only[0]) : await serveRawTools(service),
    api: service.api,
    authorization: service.authorization,
  };
  mkdirSync(run.folder);
  writeFileSync(runFile(set), JSON.stringify(run));
  process.send!("ready");
  // With a Worker loaded, a signal ends this process at once and leaves the service running.
  while (existsSync(pidFile(set))) await setTimeout(250);
  if (workers) await workers.close();
} finally {
  await service.close();
}
process.exit();
