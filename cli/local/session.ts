import { join } from "node:path";
import { HOST_SCOPE, KEYS_VARIABLE, load, LOCAL_CALLER, sha256 } from "../../shared/tooling.ts";
import { bridgedUpstreams } from "../bridge/local.ts";
import type { LocalBridges } from "../bridge/local.ts";
import { bundle } from "../project/bundle.ts";
import { devVars, readProject, selectWorkers, withDependencies } from "../project/config.ts";
import { keysIn } from "../project/keys.ts";
import { loadWorkers } from "../project/load.ts";
import type { LoadedWorker } from "../project/load.ts";
import { placeInConfig, unmetNeeds } from "../project/needs.ts";
import { isSignInWorker } from "../project/sign-in-worker.ts";
import { bundleWithUsage, lacksUsage } from "./count-usage.ts";
import { endChildrenWithUs } from "./reaper.ts";
import { prepareRuntime } from "./runtime.ts";
import type { Start } from "./runtime.ts";
import { APPROVER_KEY_FILE, localKey, STATE_KEY_FILE } from "./state.ts";

const { ADMIN_SCOPE } = await load.conversations();
const { SCOPES } = await load.records();
const { STATE_KEY } = await load.seal();

export interface SessionOptions {
  configPath: string;
  /** All Workers when empty. */
  names: string[];
  log: (line: string) => void;
  bridges?: LocalBridges;
  /** Gives a usage store to each Worker that has none. */
  countsUsage?: boolean;
}

export interface Session {
  workers: LoadedWorker[];
  /** One line for each Worker that lacks something, by its name. */
  warnings: Map<string, string>;
  start: Start;
}

/** A Worker's variables as `wrangler dev` sees them, plus the local key. */
function localVars(
  worker: LoadedWorker,
  configPath: string,
  hashes: { local: string; approver?: string },
): Record<string, unknown> {
  const { name, served } = worker;
  const vars = devVars(configPath, worker);
  if (!served && !isSignInWorker(worker)) return vars;
  const local = {
    caller: LOCAL_CALLER,
    sha256: hashes.local,
    scopes: [HOST_SCOPE, ADMIN_SCOPE, ...(served?.scopes ?? [])],
    claims: {},
  };
  const keys = [...keysIn(name, vars), local];
  if (served?.registry) {
    local.scopes.push(...Object.values(SCOPES));
    // Nobody approves their own change, so one person at a laptop needs a second name.
    const scopes = [SCOPES.read, SCOPES.approve];
    keys.push({ caller: "toolmask-local-approver", sha256: hashes.approver!, scopes, claims: {} });
  }
  return {
    ...vars,
    [KEYS_VARIABLE]: JSON.stringify(keys),
    TOOLMASK_LOCAL: true,
  };
}

function lacks(worker: LoadedWorker, vars: Record<string, unknown>): [string, string][] {
  const bridged = bridgedUpstreams(worker, vars).flatMap(({ url, key }) => [url, key]);
  const needs = unmetNeeds(worker, vars).filter(({ name }) => !bridged.includes(name));
  const unmet = needs.map((need) => {
    const place = need.kind === "secret" ? ".dev.vars" : placeInConfig(worker, need);
    return `${need.kind} ${need.name} (add it to ${place})`;
  });
  return unmet.length === 0 ? [] : [[worker.name, `${worker.name} lacks ${unmet.join(", ")}`]];
}

/** Reads and builds the project as `dev` and `call` run it: with .dev.vars, stored data and the local key. */
export async function prepareSession(options: SessionOptions): Promise<Session> {
  const { configPath, names, log, bridges } = options;
  const project = readProject(configPath);
  const workers = await loadWorkers(
    project,
    withDependencies(project, selectWorkers(project, names)),
  );
  const hashes = {
    local: await sha256(localKey(project.root)),
    approver: workers.some(({ served }) => served?.registry)
      ? await sha256(localKey(project.root, APPROVER_KEY_FILE))
      : undefined,
  };
  // Connected accounts must outlast a restart, as they do once deployed.
  const stateKey = ({ exports }: LoadedWorker): object =>
    exports.includes("ConversationObject")
      ? { [STATE_KEY]: localKey(project.root, STATE_KEY_FILE) }
      : {};
  const vars = (worker: LoadedWorker): Record<string, unknown> => ({
    ...stateKey(worker),
    ...localVars(worker, configPath, hashes),
  });
  endChildrenWithUs();
  const persist = join(project.root, ".wrangler", "state");
  // Only the bundles for workerd hold the library, so only they know all the inputs.
  const inputs = new Map<string, string[]>();
  const start = await prepareRuntime({
    project,
    workers,
    vars,
    log,
    persist,
    bridges,
    async bundle(root, worker) {
      const loaded = workers.find(({ name }) => name === worker.name)!;
      const counted = options.countsUsage && lacksUsage(loaded);
      const built = await (counted ? bundleWithUsage : bundle)(root, loaded);
      inputs.set(worker.name, built.inputs);
      return built;
    },
  });
  return {
    workers: workers.map((worker) => ({ ...worker, inputs: inputs.get(worker.name)! })),
    warnings: new Map(workers.flatMap((worker) => lacks(worker, vars(worker)))),
    start,
  };
}
