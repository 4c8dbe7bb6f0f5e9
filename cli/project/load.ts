import type { Plugin } from "esbuild";
import type { Served } from "../../shared/index.ts";
import { bundle } from "./bundle.ts";
import type { Project, Worker } from "./config.ts";

export interface LoadedWorker extends Worker {
  /** What `serve()` says of itself. A plain Worker has none. */
  served?: Served["toolmask"];
  inputs: string[];
}

/** Every export of `cloudflare:*` is an empty class, so that entries with Durable Objects load. */
export const cloudflareStub: Plugin = {
  name: "cloudflare-stub",
  setup(build) {
    build.onResolve({ filter: /^cloudflare:/ }, ({ path }) => ({ path, namespace: "stub" }));
    build.onLoad({ filter: /./, namespace: "stub" }, () => ({
      contents: "module.exports = Object.create(new Proxy({}, { get: () => class {} }));",
    }));
  },
};

export function importCode(code: string, file: string): Promise<Record<string, unknown>> {
  const url = `data:text/javascript;base64,${Buffer.from(code).toString("base64")}`;
  return import(url).catch((cause: unknown) => {
    throw new Error(`${file} failed to load`, { cause });
  });
}

/** Runs a Worker's entry in Node, to read its masks and needs without starting workerd. */
export async function loadWorker(project: Project, worker: Worker): Promise<LoadedWorker> {
  const { code, inputs } = await bundle(project.root, worker, { plugins: [cloudflareStub] });
  // A Worker that never mentions toolmask serves no masks, and may need globals that Node lacks.
  if (!code.includes("toolmask")) return { ...worker, inputs };
  const entry: { default?: Partial<Served> } = await importCode(code, worker.main);
  return { ...worker, served: entry.default?.toolmask, inputs };
}

export function loadWorkers(project: Project, workers: Worker[]): Promise<LoadedWorker[]> {
  return Promise.all(workers.map((worker) => loadWorker(project, worker)));
}
