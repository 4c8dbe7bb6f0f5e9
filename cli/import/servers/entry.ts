import { existsSync } from "node:fs";
import { isAbsolute, relative, resolve } from "node:path";
import { parseEnv } from "node:util";
import { split } from "shlex";
import * as v from "valibot";
import { readTextFile } from "../../read-text-file.ts";
import type { ServerList } from "./server-list.ts";
import { expand, fromVariable } from "./variables.ts";
import type { Text } from "./variables.ts";

type Values = Record<string, string | undefined>;

export interface Program {
  command: string;
  args: Text[];
  env: Record<string, Text>;
  cwd: string;
}

export interface Remote {
  url: Text;
  headers: Record<string, Text>;
}

// Messages of our own, since valibot's quote the value.
const Scalar = v.pipe(v.union([v.string(), v.number(), v.boolean()], "text"), v.transform(String));
const Word = v.nullish(v.string("text"));
const List = v.nullish(v.array(Scalar, "a list"));
const Table = v.nullish(
  v.pipe(
    v.custom((value) => !Array.isArray(value), "an object"),
    v.record(v.string(), v.nullable(Scalar), "an object"),
  ),
  {},
);
const Time = v.fallback(v.optional(v.number()), undefined);

const Entry = v.object(
  {
    type: Word,
    command: Word,
    args: List,
    env: Table,
    envFile: Word,
    cwd: Word,
    url: Word,
    httpUrl: Word,
    serverUrl: Word,
    headers: Table,
    headersHelper: Word,
    sandboxEnabled: v.optional(v.unknown()),
    timeout: Time,
    includeTools: List,
    excludeTools: List,
    disabledTools: List,
    env_vars: v.nullish(
      v.array(v.union([v.string(), v.object({ name: v.string() })], "a name"), "a list"),
      [],
    ),
    http_headers: Table,
    env_http_headers: Table,
    bearer_token_env_var: Word,
    tool_timeout_sec: Time,
    enabled_tools: List,
    disabled_tools: List,
  },
  "an object",
);
export type Entry = v.InferOutput<typeof Entry>;

export function checkedEntry(entry: unknown): Entry {
  const { success, output, issues } = v.safeParse(Entry, entry);
  if (success) return output;
  throw new Error(`Its ${v.getDotPath(issues[0]) ?? "entry"} must be ${issues[0].message}.`);
}

/** Whether the client's file lets the model see a tool. */
export function allows(entry: Entry, tool: string): boolean {
  const hidden = entry.excludeTools ?? entry.disabled_tools ?? entry.disabledTools;
  return (
    (entry.includeTools ?? entry.enabled_tools)?.includes(tool) !== false && !hidden?.includes(tool)
  );
}

const mapped = (
  table: Entry["env"],
  fill: (text: string) => Text | undefined,
): Record<string, Text> =>
  Object.fromEntries(
    Object.entries(table).flatMap(([name, text]) => {
      const value = text === null ? undefined : fill(text);
      return value ? [[name, value]] : [];
    }),
  );

const ifSet = (name: string, values: Values): Text | undefined =>
  values[name] ? fromVariable(name, values) : undefined;

function remoteOf(url: string, entry: Entry, list: ServerList, values: Values): Remote {
  const fill = (text: string): Text => expand(text, list, values);
  const headers = {
    ...mapped({ ...entry.headers, ...entry.http_headers }, fill),
    ...mapped(entry.env_http_headers, (name) => ifSet(name, values)),
  };
  if (entry.bearer_token_env_var) {
    const token = fromVariable(entry.bearer_token_env_var, values);
    headers.authorization = { ...token, value: `Bearer ${token.value}` };
  }
  return { url: fill(url), headers };
}

function programOf(line: string, entry: Entry, list: ServerList, values: Values): Program {
  const fill = (text: string): Text => expand(text, list, values);
  const cwd = resolve(list.folder, fill(entry.cwd ?? ".").value);
  // Cursor takes a whole command line here.
  const isLine =
    !entry.args?.length && /^[^\s\\]+\s/.test(line) && !existsSync(resolve(cwd, fill(line).value));
  const [first = "", ...words] = isLine ? split(line) : [line, ...(entry.args ?? [])];
  const args = words.map((word) => expand(word, list, values, entry.env));
  const command = fill(first);
  if (command.secret || command.value.includes("="))
    throw new Error("Its command must be a program alone. Put variables in its env.");
  const inside = isAbsolute(command.value) && command.filled && relative(cwd, command.value);

  const file = entry.envFile && resolve(list.folder, fill(entry.envFile).value);
  if (file && !existsSync(file)) throw new Error(`Its envFile ${file} does not exist.`);
  const passed = [
    ...entry.env_vars.map((one) => (typeof one === "string" ? one : one.name)),
    // Docker passes these on from the client's environment.
    ...words.filter((word, at) => /^(-e|--env)$/.test(words[at - 1] ?? "") && /^\w+$/.test(word)),
  ];
  const env = {
    ...mapped(Object.fromEntries(passed.map((name) => [name, name])), (name) =>
      ifSet(name, values),
    ),
    ...mapped(file ? (parseEnv(readTextFile(file)) as Entry["env"]) : {}, (value) => ({
      value,
      filled: true,
    })),
    ...mapped(entry.env, fill),
  };
  return {
    command: inside && !inside.startsWith("..") ? `./${inside}` : command.value,
    args,
    env,
    cwd,
  };
}

/** The server behind `mcp-remote`, unless that is asked for more than a Worker does. */
function behindProxy({ command, args, env }: Program): Remote | undefined {
  const words = [{ value: command }, ...args];
  const at = words.findIndex(({ value }) => /(^|[\\/])mcp-remote(@[\w.^~-]+)?$/.test(value));
  const rest: Text[] = at < 0 ? [] : words.slice(at + 1);
  const found: Partial<Remote> & Pick<Remote, "headers"> = { headers: {} };
  for (let word = rest.shift(); word; word = rest.shift()) {
    if (word.value === "--header") {
      const header = rest.shift();
      const [, name, text] = /^([\w-]+):\s*(.*)$/.exec(header?.value ?? "") ?? [];
      if (!name) return undefined;
      // It fills in variables from its own environment.
      const value = text!.replace(
        /\$\{(\w+)\}/g,
        (all, key) => env[key]?.value ?? process.env[key] ?? all,
      );
      found.headers[name] = {
        value,
        secret: header!.secret,
        filled: header!.filled || value !== text,
      };
    } else if (word.value === "--transport") {
      if (!rest.shift()?.value.startsWith("http")) return undefined;
    } else if (/^https?:/.test(word.value)) found.url = word;
    else if (!/^(--allow-http|--debug|--silent|\d+)$/.test(word.value)) return undefined;
  }
  return found.url && { ...found, url: found.url };
}

/** The ways to reach a server, the best first. `values` fill in its variables. */
export function waysTo(entry: Entry, list: ServerList, values: Values): (Program | Remote)[] {
  const url = entry.httpUrl || entry.url || entry.serverUrl;
  if (url && entry.type !== "stdio") return [remoteOf(url, entry, list, values)];
  if (!entry.command) throw new Error("It has neither a command nor a url.");
  if (entry.sandboxEnabled)
    throw new Error("It is meant to run in a sandbox, and toolmask has none.");
  const program = programOf(entry.command, entry, list, values);
  const direct = behindProxy(program);
  return direct ? [direct, program] : [program];
}
