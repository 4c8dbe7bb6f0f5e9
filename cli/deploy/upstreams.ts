import type { Plugin } from "esbuild";
import type { Operation, Served } from "../../shared/index.ts";
import type { Value } from "../../shared/upstreams/connection.ts";
import type { McpTool } from "../../shared/upstreams/mcp/options.ts";
import { bundle } from "../project/bundle.ts";
import type { Project, Worker } from "../project/config.ts";
import { cloudflareStub, importCode } from "../project/load.ts";

/** How an operation reaches its upstream, as its author wrote it. */
export interface Reach {
  url?: Value;
  binding?: unknown;
  auth?: { values: readonly Value[] };
  timeoutMs?: number;
}

// An operation of http() or fn() keeps its options in a closure, so these wrappers note them.
const NOTING = `
import * as library from "toolmask";
export * from "toolmask";
export const fn = (options) => ({ ...library.fn(options), reach: { timeoutMs: options.timeoutMs } });
export const http = (upstream) => Object.fromEntries(
  Object.entries(library.http(upstream)).map(([method, define]) => [method, (path, options) => ({
    ...define(path, options),
    reach: { ...upstream, ...options, url: upstream.baseUrl },
  })]),
);`;

const noteOptions: Plugin = {
  name: "note-options",
  setup(build) {
    build.onResolve({ filter: /^toolmask$/ }, ({ namespace, resolveDir }) =>
      namespace === "noting" ? undefined : { path: resolveDir, namespace: "noting" },
    );
    build.onLoad({ filter: /./, namespace: "noting" }, ({ path }) => ({
      contents: NOTING,
      resolveDir: path,
    }));
  },
};

/** What a Worker serves, with operations that `reachOf` can read. A plain Worker serves nothing. */
export async function inspect(
  project: Project,
  worker: Worker,
): Promise<Served["toolmask"] | undefined> {
  const { code } = await bundle(project.root, worker, { plugins: [cloudflareStub, noteOptions] });
  if (!code.includes("toolmask")) return undefined;
  const entry: { default?: Partial<Served> } = await importCode(code, worker.main);
  return entry.default?.toolmask;
}

export function reachOf(operation: Operation & { reach?: Reach }): Reach & { timeoutMs: number } {
  if (!("server" in operation)) {
    return { ...operation.reach, timeoutMs: operation.reach?.timeoutMs ?? 10_000 };
  }
  const { server, tool } = operation as McpTool;
  const { options } = server;
  return { ...options, timeoutMs: options.tools?.[tool]?.timeoutMs ?? options.timeoutMs ?? 60_000 };
}
