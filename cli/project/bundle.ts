import { existsSync } from "node:fs";
import { createRequire, isBuiltin } from "node:module";
import { join, resolve } from "node:path";
import type { BuildFailure, BuildOptions, Plugin } from "esbuild";
import { readTextFile } from "../read-text-file.ts";
import { fromWrangler } from "../toolchain.ts";
import type { Worker } from "./config.ts";
import { libraryInNode } from "./library-in-node.ts";
import { additionalModules, moduleRules } from "./module-rules.ts";
import type { Module } from "./module-rules.ts";
import { ownSources } from "./own-sources.ts";

export interface Bundle {
  /** The folder that paths in its source map start from. */
  root: string;
  code: string;
  /** The modules that are uploaded beside `code`, by name. */
  beside: Record<string, Module>;
  /** The absolute paths of all the files that it is made of. */
  inputs: string[];
  /** Those of the inputs that are the project's own code. */
  sources: string[];
  /** The names that the entry exports. */
  exports: string[];
}

export interface BundleOptions extends BuildOptions {
  /** Makes code that Node can import by itself, to read what a Worker defines. */
  inNode?: boolean;
}

/** Every export of `cloudflare:*` is an empty class, so that entries with Durable Objects load. */
const cloudflareStub: Plugin = {
  name: "cloudflare-stub",
  setup(build) {
    build.onResolve({ filter: /^cloudflare:/ }, ({ path }) => ({ path, namespace: "stub" }));
    build.onLoad({ filter: /./, namespace: "stub" }, () => ({
      contents: "module.exports = Object.create(new Proxy({}, { get: () => class {} }));",
    }));
  },
};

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

/** Unlike esbuild's own `alias`, wrangler's matches whole names only, relative ones among them. */
function aliases(root: string, alias: Record<string, string> = {}): Plugin {
  return {
    name: "alias",
    setup(build) {
      for (const [from, to] of Object.entries(alias)) {
        build.onResolve({ filter: new RegExp(`^${from.replace(/[^\w-]/g, ".")}$`) }, ({ path }) =>
          path === from ? { path: createRequire(join(root, "/")).resolve(to) } : undefined,
        );
      }
    },
  };
}

function constants({ config }: Worker): Record<string, string> {
  const date = config.compatibility_date ?? "";
  const flags = config.compatibility_flags ?? [];
  const hasNavigator =
    flags.includes("global_navigator") ||
    (date >= "2022-03-21" && !flags.includes("no_global_navigator"));
  const mode = JSON.stringify(process.env.NODE_ENV || "production");
  return {
    ...(hasNavigator && { "navigator.userAgent": '"Cloudflare-Workers"' }),
    "process.env.NODE_ENV": mode,
    "global.process.env.NODE_ENV": mode,
    "globalThis.process.env.NODE_ENV": mode,
    ...config.define,
  };
}

/** esbuild replaces the bytes that it cannot read, or reports them as bad syntax. */
function requireUtf8(paths: string[]): void {
  for (const path of paths) readTextFile(path);
}

/**
 * Bundles a Worker's entry with the settings that `wrangler deploy` uses. Wrangler exports no
 * bundler, and its dry run takes a second of CPU for each Worker. Its polyfills of Node's modules
 * are left out: with a recent `compatibility_date`, workerd has those modules itself.
 */
export async function bundle(
  root: string,
  worker: Worker,
  { inNode = false, plugins = [], ...overrides }: BundleOptions = {},
): Promise<Bundle> {
  const { main, config } = worker;
  const { WRANGLER_BUILD_CONDITIONS = "workerd,worker,browser", WRANGLER_BUILD_PLATFORM } =
    process.env;
  const beside = additionalModules(worker);
  const { build } = fromWrangler("esbuild");
  const { metafile, outputFiles } = await build({
    absWorkingDir: root,
    entryPoints: [main],
    bundle: true,
    format: "esm",
    target: "es2024",
    // Node 22 cannot parse these.
    supported: { using: !inNode, "import-source": !inNode },
    conditions: WRANGLER_BUILD_CONDITIONS.split(","),
    platform: WRANGLER_BUILD_PLATFORM as BuildOptions["platform"],
    external: ["cloudflare:*"],
    loader: { ".js": "jsx", ".mjs": "jsx", ".cjs": "jsx" },
    jsxFactory: config.jsx_factory,
    jsxFragment: config.jsx_fragment,
    keepNames: config.keep_names ?? true,
    minify: config.minify,
    tsconfig: config.tsconfig,
    define: config.no_bundle ? {} : constants(worker),
    plugins: [
      ...plugins,
      aliases(root, config.alias),
      ...(inNode ? [cloudflareStub, libraryInNode] : []),
      moduleRules(worker, beside, inNode),
      nodeModules,
    ],
    logLevel: "silent",
    ...overrides,
    write: false,
    metafile: true,
  }).catch((failure: Partial<BuildFailure>) => {
    const files = (failure.errors ?? []).flatMap(({ location }) => location?.file ?? []);
    requireUtf8(files.map((path) => resolve(root, path)).filter((path) => existsSync(path)));
    throw failure;
  });
  const sources = ownSources(root, metafile);
  requireUtf8(sources);
  return {
    root,
    code: config.no_bundle && !inNode ? readTextFile(main) : outputFiles[0]!.text,
    beside,
    inputs: [
      ...Object.keys(metafile.inputs).map((path) => resolve(root, path)),
      ...Object.values(beside).map(({ path }) => path),
    ],
    sources,
    exports: Object.values(metafile.outputs).flatMap(({ exports }) => exports),
  };
}
