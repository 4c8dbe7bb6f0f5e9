import { mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { unstable_readConfig } from "wrangler";
import { bundle } from "../../cli/project/bundle.ts";
import type { Bundle } from "../../cli/project/bundle.ts";
import type { Worker } from "../../cli/project/config.ts";

export const ROOT = join(import.meta.dirname, "../..");

export const workerd: { default: string; version: string } = createRequire(import.meta.url)(
  "workerd",
);

/** Every server is built and run with the top-level settings of the Workers that ship. */
export const shipped = unstable_readConfig(
  { config: join(ROOT, "wrangler.toml") },
  { hideWarnings: true },
);

export interface WorkerSpec {
  /** The entry, relative to the checkout. */
  main: string;
  /** Constants that the bundler puts in. */
  define?: Record<string, string | number | boolean>;
  /** Keeps the bundle readable, whatever wrangler.toml says. */
  readable?: boolean;
  vars?: Record<string, string>;
  /** From binding to the name of another Worker in the process. */
  services?: Record<string, string>;
  /** From binding to a class that this Worker exports. It gets SQLite storage. */
  durableObjects?: Record<string, string>;
  /** From binding to a database's name. */
  d1?: Record<string, string>;
}

/** The Workers of one process, by name. `main` takes the load. */
export type Workers = { main: WorkerSpec } & Record<string, WorkerSpec>;

export async function build({ main, define = {}, readable }: WorkerSpec): Promise<Bundle> {
  const constants = Object.entries(define).map(([name, value]) => [name, JSON.stringify(value)]);
  const config = {
    ...shipped,
    minify: shipped.minify && !readable,
    define: Object.fromEntries(constants),
  };
  const built = await bundle(ROOT, { main, config } as Worker);
  // The settings upload toolmask's copy of the SDK, which the other servers must not carry.
  const used = Object.entries(built.beside).filter(([name]) => built.code.includes(name));
  return { ...built, beside: Object.fromEntries(used) };
}

const quote = JSON.stringify;
const DATE = `compatibilityDate = ${quote(shipped.compatibility_date)}`;

function storage(owner: string, classes: string[]): string {
  const spaces = classes.map(
    (name) => `(className = ${quote(name)}, uniqueKey = "${owner}-${name}", enableSql = true)`,
  );
  return `durableObjectNamespaces = [${spaces.join()}], durableObjectStorage = (localDisk = "disk")`;
}

// workerd's own D1, which keeps each database in a Durable Object.
const D1 = `(name = "d1", worker = (${DATE}, ${storage("d1", ["D1Database"])},
  modules = [(name = "d1.js", bundled = "/workerd/d1.js")],
  bindings = [(name = "DATABASE", durableObjectNamespace = "D1Database")]))`;

function d1Binding(database: string): string {
  const service = `(name = "d1", props = (json = ${quote(quote({ database }))}))`;
  return `wrapped = (moduleName = "cloudflare-internal:d1-api",
    innerBindings = [(name = "fetcher", service = ${service})])`;
}

/** Bundles the Workers and writes workerd's configuration in a new folder. Returns its path. */
export async function writeConfig(parent: string, workers: Workers): Promise<string> {
  const folder = mkdtempSync(join(parent, "workerd-"));
  let files = 0;
  const embed = (text: string): string => {
    writeFileSync(join(folder, String(++files)), text);
    return `embed "${files}"`;
  };
  const bind = (from: Record<string, string> = {}, to: (value: string) => string): string[] =>
    Object.entries(from).map(([name, value]) => `(name = ${quote(name)}, ${to(value)})`);

  const services = [
    `(name = "internet", network = (allow = ["127.0.0.1/32"]))`,
    `(name = "disk", disk = (path = ${quote(folder)}, writable = true))`,
  ];
  if (Object.values(workers).some(({ d1 }) => d1)) services.push(D1);
  for (const [name, spec] of Object.entries(workers)) {
    const bindings = [
      ...bind(spec.vars, (text) => `text = ${embed(text)}`),
      ...bind(spec.services, (other) => `service = ${quote(other)}`),
      ...bind(spec.durableObjects, (owned) => `durableObjectNamespace = ${quote(owned)}`),
      ...bind(spec.d1, d1Binding),
    ];
    const { code, beside } = await build(spec);
    const texts = Object.entries(beside).map(([name, { path }]) => [
      name,
      readFileSync(path, "utf8"),
    ]);
    const modules = bind(
      { "worker.js": code, ...Object.fromEntries(texts) },
      (text) => `esModule = ${embed(text)}`,
    );
    const fields = [
      DATE,
      `compatibilityFlags = ${quote(shipped.compatibility_flags)}`,
      `modules = [${modules.join()}]`,
      `bindings = [${bindings.join()}]`,
      ...(spec.durableObjects ? [storage(name, Object.values(spec.durableObjects))] : []),
    ];
    services.push(`(name = ${quote(name)}, worker = (${fields.join()}))`);
  }
  const sockets = Object.keys(workers).map(
    (name) => `(name = "${name}", address = "127.0.0.1:0", http = (), service = "${name}")`,
  );
  const path = join(folder, "config.capnp");
  writeFileSync(
    path,
    `using Workerd = import "/workerd/workerd.capnp";
const config :Workerd.Config = (services = [${services.join(",\n")}], sockets = [${sockets.join()}]);`,
  );
  return path;
}
