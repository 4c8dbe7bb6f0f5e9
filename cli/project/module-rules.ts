import { createHash } from "node:crypto";
import { existsSync, globSync, readFileSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { DEFAULT_MODULE_RULES } from "@cloudflare/workers-utils/config";
import type { OnLoadResult, OnResolveArgs, OnResolveResult, Plugin, PluginBuild } from "esbuild";
import { readTextFile } from "../read-text-file.ts";
import type { Worker } from "./config.ts";

type Rule = Worker["config"]["rules"][number];

/** A file that is uploaded as a module of its own. */
export interface Module {
  type: Rule["type"];
  path: string;
}

const isScript = (type: Rule["type"]): boolean => type === "ESModule" || type === "CommonJS";

/** A rule without `fallthrough` is the last of its type. */
function rulesOf({ config }: Worker): Rule[] {
  return [...(config.rules ?? []), ...DEFAULT_MODULE_RULES].filter((rule, at, all) =>
    all.slice(0, at).every(({ type, fallthrough }) => type !== rule.type || fallthrough),
  );
}

/** What `find_additional_modules` uploads, imported or not, by name. */
export function additionalModules(worker: Worker): Record<string, Module> {
  const { find_additional_modules, no_bundle, base_dir } = worker.config;
  if (!(find_additional_modules ?? no_bundle)) return {};
  const folder = base_dir ?? dirname(worker.main);
  // `check` reports a folder that is missing.
  if (!existsSync(folder)) return {};
  // esbuild gives real paths, and under pnpm the folder may be behind a link.
  const cwd = realpathSync(folder);
  const modules: Record<string, Module> = {};
  for (const { type, globs } of rulesOf(worker)) {
    for (const name of globSync(globs, { cwd })) {
      const path = join(cwd, name);
      if (path !== worker.main && statSync(path).isFile())
        modules[name.replaceAll("\\", "/")] ??= { type, path };
    }
  }
  return modules;
}

/** In an import, wrangler lets `*` match across folders, and takes every other sign as it is. */
function importPattern(globs: string[]): RegExp {
  const patterns = globs.map((glob) => glob.replace(/[$()+.?[\\\]^{|}]/g, "\\$&"));
  return new RegExp(`^(${patterns.join("|").replace(/\*+/g, ".*")})$`);
}

/** Node has no such modules, so each becomes code with the same default export. */
function asCode({ type, path }: Module): OnLoadResult {
  if (type === "Text") return { contents: readTextFile(path), loader: "text" };
  const bytes = `Uint8Array.from(Buffer.from("${readFileSync(path, "base64")}", "base64"))`;
  const value = type === "Data" ? `${bytes}.buffer` : `new WebAssembly.Module(${bytes})`;
  return { contents: `export default ${value};` };
}

/** Applies `rules` to imports, and adds the files that they match to `modules`. */
export function moduleRules(
  worker: Worker,
  modules: Record<string, Module>,
  inNode: boolean,
): Plugin {
  const additional = new Set(Object.values(modules).map(({ path }) => path));

  async function resolve(
    build: PluginBuild,
    type: Rule["type"],
    { path: specifier, kind, importer, resolveDir, pluginData }: OnResolveArgs,
  ): Promise<OnResolveResult | undefined> {
    if (pluginData === modules) return undefined;
    const name = specifier.replace(/\?.*/, "");
    const beside = join(resolveDir, name);
    if (additional.has(beside)) {
      if (!inNode) return { path: name, external: true };
      if (isScript(type) && kind === "dynamic-import")
        return { path: pathToFileURL(beside).href, external: true };
    }
    if (isScript(type)) return undefined;
    const { path, errors } = await build.resolve(name, {
      kind,
      importer,
      resolveDir,
      pluginData: modules,
    });
    if (errors.length > 0) return { errors };
    if (type === "Text") readTextFile(path);
    const unique = `${createHash("sha1").update(readFileSync(path)).digest("hex")}-${basename(path)}`;
    modules[unique] = { type, path };
    return inNode ? { path: unique, namespace: "module" } : { path: `./${unique}`, external: true };
  }

  return {
    name: "module-rules",
    setup(build) {
      for (const { type, globs } of rulesOf(worker)) {
        if (isScript(type) && additional.size === 0) continue;
        build.onResolve({ filter: importPattern(globs) }, (args) => resolve(build, type, args));
      }
      build.onLoad({ filter: /./, namespace: "module" }, ({ path }) => asCode(modules[path]!));
    },
  };
}
