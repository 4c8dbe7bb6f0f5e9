import { existsSync, readFileSync } from "node:fs";
import { isBuiltin } from "node:module";
import { join, resolve } from "node:path";
import type { BuildFailure, BuildOptions, Plugin } from "esbuild";
import { readTextFile } from "../read-text-file.ts";
import { fromWrangler } from "../toolchain.ts";
import type { Worker } from "./config.ts";
import { ownSources } from "./own-sources.ts";

export interface Bundle {
  code: string;
  /** The modules that are uploaded beside `code`, by name. */
  beside: Record<string, string>;
  /** The absolute paths of the source files. */
  inputs: string[];
  /** The names that the entry exports. */
  exports: string[];
}

/** workerd has Node's modules only as imports, so `require("x")` goes through a module that imports it. */
const nodeModules: Plugin = {
  name: "node-modules",
  setup(build) {
    build.onResolve({ filter: /^[a-z_][\w:/]*$/ }, ({ path, kind }) => {
      if (!isBuiltin(path)) return undefined;
      const name = path.startsWith("node:") ? path : `node:${path}`;
      return kind === "require-call"
        ? { path: name, namespace: "required" }
        : { path: name, external: true };
    });
    build.onLoad({ filter: /./, namespace: "required" }, ({ path }) => ({
      contents: `import all from ${JSON.stringify(path)}; module.exports = all;`,
    }));
  },
};

const SDK = "mcp-sdk.js";

/** As in wrangler, the MCP SDK stays out of the bundle only if `base_dir` is its very folder. */
function sdkApart(config: Worker["config"], beside: Bundle["beside"]): Plugin {
  return {
    name: "sdk-apart",
    setup(build) {
      build.onResolve({ filter: /^\.\/mcp-sdk\.js$/ }, ({ path, resolveDir }) => {
        if (!config.find_additional_modules || config.base_dir !== resolveDir) return undefined;
        const file = join(resolveDir, SDK);
        if (!existsSync(file)) return { errors: [{ text: `${file} is not built. Run: npm ci` }] };
        beside[SDK] = readFileSync(file, "utf8");
        return { path, external: true };
      });
    },
  };
}

/** esbuild replaces the bytes that it cannot read, or reports them as bad syntax. */
function requireUtf8(paths: string[]): void {
  for (const path of ownSources(paths)) readTextFile(path);
}

/** Bundles a Worker's entry with the settings that `wrangler deploy` uses. */
export async function bundle(
  root: string,
  { main, config }: Worker,
  { plugins = [], ...overrides }: BuildOptions = {},
): Promise<Bundle> {
  const beside: Bundle["beside"] = {};
  const { build } = fromWrangler("esbuild");
  const result = await build({
    absWorkingDir: root,
    entryPoints: [main],
    bundle: true,
    format: "esm",
    target: "es2024",
    conditions: ["workerd", "worker", "browser"],
    external: ["cloudflare:*"],
    loader: { ".txt": "text", ".html": "text", ".sql": "text" },
    keepNames: config.keep_names ?? true,
    minify: config.minify,
    tsconfig: config.tsconfig,
    alias: config.alias,
    define: { "process.env.NODE_ENV": '"production"', ...config.define },
    plugins: [...plugins, sdkApart(config, beside), nodeModules],
    logLevel: "silent",
    ...overrides,
    write: false,
    metafile: true,
  }).catch((failure: Partial<BuildFailure>) => {
    const files = (failure.errors ?? []).flatMap(({ location }) => location?.file ?? []);
    requireUtf8(files.map((path) => resolve(root, path)));
    throw failure;
  });
  const inputs = Object.keys(result.metafile.inputs).map((path) => resolve(root, path));
  requireUtf8(inputs);
  return {
    code: result.outputFiles.map((file) => file.text).join(""),
    beside,
    inputs,
    exports: Object.values(result.metafile.outputs).flatMap(({ exports }) => exports),
  };
}
