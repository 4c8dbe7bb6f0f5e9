import { existsSync } from "node:fs";
import { dirname, relative, resolve } from "node:path";
import { editFile } from "../project/edit-vars.ts";
import { readTextFile } from "../read-text-file.ts";
import { checkWorker, createWorker, readTables } from "./add-worker.ts";
import type { Added, Table } from "./add-worker.ts";
import { inStyleOf } from "./files.ts";

const HOST = "conversations";
const BINDING = 'name = "CONVERSATIONS", class_name = "ConversationObject"';
const IMPORT = 'import { conversations } from "toolmask/state";';

const HOST_SETTINGS = `find_additional_modules = false
workers_dev = false
preview_urls = false
durable_objects.bindings = [{ ${BINDING} }]
migrations = [{ tag = "v1", new_sqlite_classes = ["ConversationObject"] }]
`;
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

/** Gives a Worker conversation state. What is not in its plain form is left to the user. */
export function addState(configPath: string, worker: string): Added {
  const table = checkWorker(configPath, worker);
  if (!table?.main) throw new Error(`${configPath} has no [env.${worker}] with a main.`);
  checkState(configPath, [worker]);
  const root = dirname(configPath);
  const added: Added = { changed: [], todo: [] };
  const host = stateHost(configPath);
  if (!host) added.changed.push(...createWorker(configPath, HOST, HOST_ENTRY, HOST_SETTINGS));

  const edit = (path: string, change: (text: string) => string | undefined, todo: string): void => {
    const edited = existsSync(path) ? change(readTextFile(path)) : undefined;
    if (edited === undefined) return void added.todo.push(todo);
    editFile(path, (text) => change(text) ?? text);
    added.changed.push(relative(root, path));
  };
  if (!stateBinding(table)) {
    const binding = `{ ${BINDING}, script_name = ${JSON.stringify(host ?? HOST)} }`;
    const bind = (toml: string): string | undefined =>
      table.durable_objects
        ? undefined
        : withSetting(toml, worker, `durable_objects.bindings = [${binding}]`);
    edit(configPath, bind, `Add ${binding} to the durable_objects.bindings of [env.${worker}].`);
  }
  const entry = resolve(root, table.main);
  if (!existsSync(entry) || !/\bstate: conversations\(/.test(readTextFile(entry))) {
    const todo = `In ${table.main}, pass \`state: conversations()\` to serve(), with:\n  ${IMPORT}`;
    edit(entry, withState, todo);
  }
  return added;
}

/** Puts a line in [env.<worker>], below its name and main. */
function withSetting(toml: string, worker: string, line: string): string | undefined {
  const tables = toml.matchAll(
    /^[ \t]*\[env\.([\w-]+)\].*\r?\n(?:[ \t]*(?:name|main)\b.*\r?\n)*/gm,
  );
  const head = [...tables].find(([, name]) => name === worker);
  if (!head) return undefined;
  const at = head.index + head[0].length;
  return toml.slice(0, at) + inStyleOf(toml, `${line}\n`) + toml.slice(at);
}

/** Only for an entry that starts with imports and ends in one `serve()` with no state or spread. */
function withState(source: string): string | undefined {
  const plain = /^(\s*import\s[^;]+;)([^]*\nexport default serve\(\{)(\s*)([^]*)$/;
  const [, first, head, space, options] = plain.exec(source) ?? [];
  if (options === undefined || /\bstate\b|\.\.\./.test(options)) return undefined;
  if (/\bconversations\b/.test(source)) return undefined;
  const imported = first + inStyleOf(source, `\n${IMPORT}`);
  return `${imported}${head}${space}state: conversations(),${space}${options}`;
}
