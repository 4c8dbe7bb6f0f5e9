import { existsSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import own from "../../package.json" with { type: "json" };
import { readTextFile } from "../read-text-file.ts";
import { inStyleOf } from "./files.ts";

type Table = Record<string, string>;

export interface Manifest {
  name?: string;
  private?: boolean;
  type?: string;
  workspaces?: string[] | { packages?: string[] };
  scripts?: Table;
  dependencies?: Table;
  devDependencies?: Table;
}

const SCRIPTS = { dev: "toolmask dev", test: "vitest run", types: "tsc", lint: "oxlint" };
const TOOLS = ["@types/node", "oxfmt", "oxlint", "typescript", "vitest", "wrangler"] as const;

export function readManifest(folder: string): Manifest {
  const path = join(folder, "package.json");
  if (!existsSync(path)) return {};
  const text = readTextFile(path);
  try {
    const manifest: unknown = JSON.parse(text);
    if (manifest?.constructor !== Object) throw new Error("It must hold one object.");
    return manifest as Manifest;
  } catch (cause) {
    throw new Error(`${path} is not valid JSON`, { cause });
  }
}

export function versionIn(manifest: Manifest, name: string): string | undefined {
  return manifest.dependencies?.[name] ?? manifest.devDependencies?.[name];
}

/** Where this toolmask came from, as the package.json beside its node_modules says, or npx's. */
export function ownSource(): string | undefined {
  const here = fileURLToPath(new URL("../..", import.meta.url));
  if (basename(here) !== "dist") return `file:${resolve(here)}`;
  const at = here.search(/[\\/]node_modules[\\/]/);
  if (at < 0) return undefined;
  const host = here.slice(0, at);
  const spec = versionIn(readManifest(host), "toolmask");
  return spec === undefined ? undefined : asSource(spec, host);
}

/** A URL or a path that holds from any folder. A version or a tag would ask the registry for the name. */
export function asSource(spec: string, from: string): string | undefined {
  const path = resolve(from, spec.replace(/^file:/, ""));
  if (spec && existsSync(path)) return `file:${path}`;
  return /^(git(\+\w+)?|https?|github|gitlab|bitbucket):|^git@/.test(spec) ? spec : undefined;
}

/** Adds the scripts and packages that are missing. Nothing that the user set is changed. */
export function completeManifest(text: string, manifest: Manifest, source: string): string {
  const missing = (wanted: Table): Table =>
    Object.fromEntries(Object.entries(wanted).filter(([name]) => !versionIn(manifest, name)));
  const scripts = { ...manifest.scripts };
  // `npm init` writes this one.
  if (scripts.test?.includes("Error: no test specified")) delete scripts.test;
  const tools = Object.fromEntries(TOOLS.map((name) => [name, own.devDependencies[name]]));
  const packages = { toolmask: source, valibot: own.peerDependencies.valibot };
  const hasOnlyPackages = Object.keys(manifest).every((key) => /dependencies$/i.test(key));
  const complete: Manifest = {
    ...(hasOnlyPackages && { private: true, type: "module" }),
    ...manifest,
    scripts: { ...scripts, ...SCRIPTS, ...scripts },
    dependencies: { ...manifest.dependencies, ...missing(packages) },
    devDependencies: { ...manifest.devDependencies, ...missing(tools) },
  };
  if (JSON.stringify(complete) === JSON.stringify(manifest)) return text;
  return inStyleOf(text, `${JSON.stringify(complete, null, /^[ \t]+/m.exec(text)?.[0] ?? 2)}\n`);
}
