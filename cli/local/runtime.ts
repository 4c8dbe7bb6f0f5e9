import { randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import { basename, join, parse } from "node:path";
import type { Miniflare, V4WorkerOptions } from "miniflare";
import { localBridges } from "../bridge/local.ts";
import type { LocalBridges } from "../bridge/local.ts";
import { bundle } from "../project/bundle.ts";
import type { Bundle } from "../project/bundle.ts";
import { boundServices } from "../project/config.ts";
import type { Project, Worker } from "../project/config.ts";
import { runCustomBuild } from "../project/custom-build.ts";
import { loadWorker } from "../project/load.ts";
import type { LoadedWorker } from "../project/load.ts";
import { fromWrangler } from "../toolchain.ts";
import { LOCAL_USAGE } from "./count-usage.ts";
import { openFrontPort } from "./front-port.ts";
import type { FrontPort } from "./front-port.ts";
import { localConnection } from "./hyperdrive.ts";
import { migrate } from "./migrations.ts";
import { absentWorker, ROUTER, router } from "./router.ts";

export interface RuntimeOptions<W extends Worker = Worker> {
  project: Project;
  workers: W[];
  /** All variables and secrets of a Worker. */
  vars: (worker: W) => Record<string, unknown>;
  /** Takes each console line of the Workers. */
  log: (line: string) => void;
  /** A folder that keeps stored data. Without one, it is lost on close. */
  persist?: string;
  /** Bridges to stdio servers that outlive the runtime. By default it has its own. */
  bridges?: LocalBridges;
  /** Replaces the bundler, for a caller that starts unchanged Workers many times. */
  bundle?: (root: string, worker: Worker) => Promise<Bundle>;
}

export interface Runtime {
  origin: string;
  /** Tells this runtime from any other server that later takes its port. */
  instance: string;
  miniflare: Miniflare;
  close: () => Promise<void>;
}

/** Starts Workers that are built already. It may be used again once they are closed. The port is a free one by default. */
export type Start = (options: { migrations: boolean; port?: number }) => Promise<Runtime>;

async function workerOptions<W extends Worker>(
  worker: W,
  options: RuntimeOptions<W>,
): Promise<(bridges: LocalBridges) => Promise<V4WorkerOptions[]>> {
  const { root } = options.project;
  await runCustomBuild(options.project, worker);
  const { code, beside, inputs, sources, exports } = await (options.bundle ?? bundle)(root, worker);
  if (exports.length === 0) {
    throw new Error(
      `${worker.main} exports nothing. toolmask runs no Worker in the service-worker format, so write: export default { fetch }`,
    );
  }
  // Only a Worker that spells out the `stdio` option can need a bridge, and loading is slow.
  const loaded: LoadedWorker =
    code.includes("stdio") && !("served" in worker)
      ? await loadWorker(options.project, worker)
      : { ...worker, inputs, sources, exports };
  const vars = options.vars(worker);
  // `vars` decides on .dev.vars. Naming a file that is not there keeps wrangler from announcing it.
  const quiet = { envFiles: [".toolmask/no-vars"], overrides: {} };
  const hyperdrive = worker.config.hyperdrive.map((one) => {
    return { ...one, localConnectionString: localConnection(options.project, worker, one) };
  });
  const converted = fromWrangler("wrangler").unstable_getMiniflareWorkerOptions(
    { ...worker.config, hyperdrive },
    worker.name,
    quiet,
  );
  // Every module is listed below, so there is nothing for module rules to find.
  const { modulesRules: _, ...bindings } = converted.workerOptions;
  const entry = worker.config.no_bundle ? basename(worker.main) : `${parse(worker.main).name}.js`;
  const own = {
    ...bindings,
    ...(exports.includes(LOCAL_USAGE) && {
      durableObjects: {
        ...(bindings.durableObjects as object),
        [LOCAL_USAGE]: { className: LOCAL_USAGE, useSQLite: true },
      },
    }),
    name: worker.service,
    modulesRoot: root,
    modules: [
      { type: "ESModule", path: join(root, entry), contents: code },
      ...Object.entries(beside).map(([name, { type, path }]) => ({
        type,
        path: join(root, name),
        contents: readFileSync(path),
      })),
    ],
  };
  return async (bridges) => {
    const bridged = await bridges.open(root, loaded, vars);
    const complete = { ...own, bindings: { ...vars, ...bridged } } as V4WorkerOptions;
    return [complete, ...converted.externalWorkers];
  };
}

/** Words the failures of a start that the user can mend. */
function startFailure(error: unknown, port: number): unknown {
  const { code, message } = error as NodeJS.ErrnoException;
  if (code === "EADDRINUSE")
    return new Error(`Port ${port} is in use. Stop what holds it, or choose another with --port.`);
  const [, module] = /No such module \W+(node:[\w/]+)/.exec(message) ?? [];
  if (!module) return error;
  return new Error(
    `workerd has no ${module} with these compatibility settings, and toolmask adds none of wrangler's polyfills. Raise compatibility_date, or run the Worker with \`wrangler dev\``,
    { cause: error },
  );
}

/**
 * Builds the Workers, and returns what starts them. A failed build thus disturbs nothing that runs.
 *
 * Wrangler's `createTestHarness` starts twenty Workers about as fast, but a client's hang-up never
 * reaches `request.signal` through it, not even as a TCP reset (wrangler 4.173). No call could be
 * cancelled, so this drives miniflare itself.
 */
export async function prepareRuntime<W extends Worker>(options: RuntimeOptions<W>): Promise<Start> {
  const { project, workers, log, persist } = options;
  const instance = randomUUID();
  const builds = await Promise.all(workers.map((worker) => workerOptions(worker, options)));
  const absent = [...new Set(workers.flatMap(boundServices))].filter(
    (name) => !workers.some(({ service }) => service === name),
  );
  return async ({ migrations, port = 0 }) => {
    const bridges = options.bridges ?? localBridges(log);
    const built = await Promise.all(builds.map((build) => build(bridges)));
    const settings = fromWrangler("miniflare").convertV4MiniflareOptions({
      host: "127.0.0.1",
      port: 0,
      cf: false,
      telemetry: { enabled: false },
      handleStructuredLogs: ({ message }) => log(message),
      resourcePersistencePath: persist && join(persist, "v3"),
      workers: [router(workers, instance), ...built.flat(), ...absent.map(absentWorker)],
    });
    const miniflare = new (fromWrangler("miniflare").Miniflare)(settings);
    let front: FrontPort | undefined;
    const close = (): Promise<void> => {
      front?.close();
      return miniflare.dispose().finally(() => (options.bridges ? undefined : bridges.close()));
    };
    try {
      const direct = await miniflare.unsafeGetDirectURL(ROUTER);
      front = await openFrontPort(port, Number(direct.port));
      if (migrations) for (const worker of workers) await migrate(miniflare, project.root, worker);
      return { origin: front.origin, instance, miniflare, close };
    } catch (error) {
      // After a failed start, dispose() rejects with the same error.
      await close().catch(() => undefined);
      throw startFailure(error, port);
    }
  };
}

/** Runs the Workers in one workerd process, each at `<origin>/<worker>/`. */
export async function startRuntime(options: RuntimeOptions): Promise<Runtime> {
  return (await prepareRuntime(options))({ migrations: true });
}
