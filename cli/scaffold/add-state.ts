import { existsSync } from "node:fs";
import { basename, dirname, resolve } from "node:path";
import { isToml } from "../connect/parse-client-file.ts";
import { withSetting } from "../project/edit-config.ts";
import { inline } from "../project/edit-toml.ts";
import { checkWorker, createWorker, editOrAsk, readTables } from "./add-worker.ts";
import type { Added, Table } from "./add-worker.ts";

const HOST = "conversations";
const BINDING = { name: "CONVERSATIONS", class_name: "ConversationObject" };
const IMPORT = 'import { conversations } from "toolmask/state";';

const HOST_SETTINGS = {
  find_additional_modules: false,
  workers_dev: false,
  preview_urls: false,
  durable_objects: { bindings: [BINDING] },
  migrations: [{ tag: "v1", new_sqlite_classes: ["ConversationObject"] }],
};
const HOST_ENTRY = `// Holds each conversation's state for the Workers that bind it. It serves nothing itself.
export { ConversationObject } from "toolmask/state";

export default {
  fetch: (): Response => new Response("Not found", { status: 404 }),
};
`;

const stateBinding = (table?: Table): { script_name?: string } | undefined =>
  table?.durable_objects?.bindings?.find(({ class_name }) => class_name === "ConversationObject");

/** The Worker, here or in another project, that holds this project's conversations. */
export function stateHost(configPath: string): string | undefined {
  const { name, env = {} } = readTables(configPath);
  const [key, table] = Object.entries(env).find(([, one]) => stateBinding(one)) ?? [];
  return table && (stateBinding(table)?.script_name ?? table.name ?? `${name}-${key}`);
}

/** Throws if `addState` would, so that a command can stop before it has written anything. */
export function checkState(configPath: string, workers: string[]): void {
  if (stateHost(configPath)) return;
  const taken =
    workers.includes(HOST) ||
    Object.hasOwn(readTables(configPath).env ?? {}, HOST) ||
    existsSync(resolve(dirname(configPath), `workers/${HOST}.ts`));
  if (taken) {
    throw new Error(
      `Conversation state needs a Worker named "${HOST}", and another has that name. Rename the other.`,
    );
  }
  checkWorker(configPath, HOST);
}

/** Gives a Worker conversation state. What cannot be edited safely is left to the user. */
export async function addState(configPath: string, worker: string): Promise<Added> {
  const table = checkWorker(configPath, worker);
  if (!table?.main) throw new Error(`${configPath} has no [env.${worker}] with a main.`);
  checkState(configPath, [worker]);
  const root = dirname(configPath);
  const added: Added = { changed: [], todo: [] };
  const host = stateHost(configPath);
  if (!host) added.changed.push(...createWorker(configPath, HOST, HOST_ENTRY, HOST_SETTINGS));

  const edit = (file: string, change: (text: string) => string | undefined, ask: string): void => {
    const { changed, todo } = editOrAsk(root, file, change, ask);
    added.changed.push(...changed);
    added.todo.push(...todo);
  };
  if (!stateBinding(table)) {
    const binding = { ...BINDING, script_name: host ?? HOST };
    const keys = ["env", worker, "durable_objects", "bindings"];
    const shown = isToml(configPath) ? inline(binding) : JSON.stringify(binding);
    edit(
      basename(configPath),
      (text) =>
        table.durable_objects ? undefined : withSetting(configPath, text, keys, [binding]),
      `Add ${shown} to the durable_objects.bindings of [env.${worker}].`,
    );
  }
  const { withState } = await import("./edit-entry.ts");
  const todo = `In ${table.main}, pass \`state: conversations(), taint: { mode: "confirm" }\` to serve(), with:\n  ${IMPORT}`;
  edit(table.main, withState, todo);
  return added;
}
