import type { Plugin } from "esbuild";
import { bundle } from "../project/bundle.ts";
import type { Bundle } from "../project/bundle.ts";
import type { LoadedWorker } from "../project/load.ts";

/** The class and the binding of the store that a Worker without one is given locally. */
export const LOCAL_USAGE = "TOOLMASK_USAGE";
const NAMESPACE = "toolmask-usage";

/** A Worker that is not bundled cannot be given the store. */
export function lacksUsage({ served, config }: LoadedWorker): boolean {
  return served !== undefined && !served.usage && !config.no_bundle;
}

/** Bundles a Worker inside an entry that turns usage on, so that what is deployed carries none of it. */
export async function bundleWithUsage(root: string, worker: LoadedWorker): Promise<Bundle> {
  const main = JSON.stringify(worker.main);
  const contents = `
    import worker from ${main};
    import { usage } from "toolmask/usage";
    export * from ${main};
    export { UsageObject as ${LOCAL_USAGE} } from "toolmask/usage";
    worker.toolmask.usage = usage({ binding: "${LOCAL_USAGE}" });
    export default worker;`;
  const entry: Plugin = {
    name: NAMESPACE,
    setup(build) {
      build.onResolve({ filter: /^toolmask-usage$/ }, ({ path }) => ({
        path,
        namespace: NAMESPACE,
      }));
      build.onLoad({ filter: /./, namespace: NAMESPACE }, () => ({
        contents,
        resolveDir: import.meta.dirname,
      }));
    },
  };
  const built = await bundle(root, worker, { entryPoints: [NAMESPACE], plugins: [entry] });
  return { ...built, inputs: built.inputs.filter((path) => !path.includes(`${NAMESPACE}:`)) };
}
