import type { Served } from "../../shared/tooling.ts";
import { bundle } from "./bundle.ts";
import type { Bundle } from "./bundle.ts";
import type { Project, Worker } from "./config.ts";
import { runCustomBuild } from "./custom-build.ts";
import { importsLibrary } from "./library-in-node.ts";
import { BUNDLE_NAME, thrownAt } from "./thrown-at.ts";
import type { Rebuild } from "./thrown-at.ts";

export interface LoadedWorker extends Worker, Pick<Bundle, "inputs" | "sources" | "exports"> {
  /** What `serve()` says of itself. A plain Worker has none. */
  served?: Served["toolmask"];
}

/** `rebuild` is run only after a failure, to find the line that threw. */
export function importCode(
  code: string,
  file: string,
  rebuild?: Rebuild,
): Promise<Record<string, unknown>> {
  // Without a name of its own, every frame of a stack would hold the whole bundle.
  const named = `${code}\n//# sourceURL=${BUNDLE_NAME}`;
  const url = `data:text/javascript;base64,${Buffer.from(named).toString("base64")}`;
  return import(url).catch(async (cause: unknown) => {
    const place = rebuild && (await thrownAt(cause, rebuild));
    throw new Error(`${file} failed to load${place ? ` at ${place}` : ""}`, { cause });
  });
}

/** Runs a Worker's entry in Node, to read its masks and needs without starting workerd. */
export async function loadWorker(project: Project, worker: Worker): Promise<LoadedWorker> {
  await runCustomBuild(project, worker);
  const build: Rebuild = (options) => bundle(project.root, worker, { inNode: true, ...options });
  const { code, inputs, sources, exports } = await build({});
  const built = { ...worker, inputs, sources, exports };
  // A Worker that never mentions toolmask serves no masks, and may need globals that Node lacks.
  if (!code.includes("toolmask") && !importsLibrary(inputs)) return built;
  const entry: { default?: Partial<Served> } = await importCode(code, worker.main, build);
  return { ...built, served: entry.default?.toolmask };
}

export function loadWorkers(project: Project, workers: Worker[]): Promise<LoadedWorker[]> {
  return Promise.all(workers.map((worker) => loadWorker(project, worker)));
}
