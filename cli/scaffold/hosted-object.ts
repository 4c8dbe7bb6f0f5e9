import { existsSync } from "node:fs";
import { basename, dirname, resolve } from "node:path";
import { withSetting } from "../project/edit-config.ts";
import { editFile } from "../project/edit-vars.ts";
import { placeOf } from "../project/place.ts";
import { checkWorker, createWorker, readTables } from "./add-worker.ts";
import type { Table } from "./add-worker.ts";

/** A Durable Object that one Worker of a project hosts, and that others bind. */
export interface HostedObject {
  /** What it is for, as the start of a sentence. */
  purpose: string;
  binding: { name: string; class_name: string };
  /** The name, the entry and the further settings of a new host. */
  host: string;
  entry: string;
  settings: object;
}

const bindingIn = (
  { binding }: HostedObject,
  table?: Table,
): { script_name?: string } | undefined =>
  table?.durable_objects?.bindings?.find(({ class_name }) => class_name === binding.class_name);

/** The Worker, here or in another project, that hosts the object. */
export function hostOf(object: HostedObject, configPath: string): string | undefined {
  const { name, env = {} } = readTables(configPath);
  const [key, table] = Object.entries(env).find(([, one]) => bindingIn(object, one)) ?? [];
  return table && (bindingIn(object, table)?.script_name ?? table.name ?? `${name}-${key}`);
}

/** Throws if the host cannot be made, so that a command can stop before it has written anything. */
export function checkHost(object: HostedObject, configPath: string, workers: string[]): void {
  const { purpose, host } = object;
  if (hostOf(object, configPath)) return;
  const taken =
    workers.includes(host) ||
    Object.hasOwn(readTables(configPath).env ?? {}, host) ||
    existsSync(resolve(dirname(configPath), `workers/${host}.ts`));
  if (taken) {
    throw new Error(
      `${purpose} needs a Worker named "${host}", and another has that name. Rename the other.`,
    );
  }
  checkWorker(configPath, host);
}

/** Binds the object in a Worker, and makes its host if there is none. Names the files that it wrote. */
export function bindObject(object: HostedObject, configPath: string, worker: string): string[] {
  const { binding, host, entry, settings } = object;
  checkHost(object, configPath, [worker]);
  const found = hostOf(object, configPath);
  const changed = found
    ? []
    : createWorker(configPath, host, entry, {
        find_additional_modules: false,
        ...settings,
        preview_urls: false,
        durable_objects: { bindings: [binding] },
        migrations: [{ tag: "v1", new_sqlite_classes: [binding.class_name] }],
      });
  const table = checkWorker(configPath, worker);
  if (bindingIn(object, table)) return changed;
  const keys = ["env", worker, "durable_objects", "bindings"];
  const all = [
    ...(table?.durable_objects?.bindings ?? []),
    { ...binding, script_name: found ?? host },
  ];
  editFile(configPath, (text) => withSetting(configPath, text, keys, all));
  return [...changed, basename(configPath)];
}

/** The entry of a Worker that the configuration has. */
export function entryOf(configPath: string, worker: string): string {
  const main = checkWorker(configPath, worker)?.main;
  if (main) return main;
  throw new Error(`${configPath} has no ${placeOf(configPath, worker)} with a main.`);
}
