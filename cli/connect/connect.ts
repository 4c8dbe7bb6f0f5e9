import { hash } from "node:crypto";
import { extname, join, relative, resolve } from "node:path";
import { CONVERSATION_HEADER, SHARED_HEADER } from "../../shared/tooling.ts";
import type { Served } from "../../shared/tooling.ts";
import { mcpUrl } from "../arguments.ts";
import type { ProjectOptions } from "../arguments.ts";
import { LOCAL_KEY_FILE, localKey } from "../local/state.ts";
import { readProject, selectWorkers } from "../project/config.ts";
import type { Project } from "../project/config.ts";
import { loadWorker } from "../project/load.ts";
import { findTarget, readTargets } from "../targets/targets.ts";
import type { TargetOptions } from "../targets/targets.ts";
import { localUrl, targetUrl } from "./address.ts";
import { adviceOn } from "./advice.ts";
import { shownPath } from "./client-files.ts";
import { CLIENTS } from "./clients.ts";
import type { App, Library } from "./clients.ts";
import { refuseCredentials } from "./credentials.ts";
import { isToml } from "./parse-client-file.ts";
import { KEY, USUAL_TIMEOUT_MS } from "./server.ts";
import type { Header, Server } from "./server.ts";
import { startedByClient } from "./stdio-command.ts";
import { entriesText, writeEntries } from "./write-entries.ts";

interface Options extends ProjectOptions, TargetOptions {
  client: keyof typeof CLIENTS;
  agent?: string;
  url?: URL;
  header?: Headers;
  stdio?: boolean;
  write?: boolean;
  file?: string;
  replace?: boolean;
}

type ServerConfig = Served["toolmask"];
type SystemArg = ServerConfig["masks"][number]["systemArgs"][number][1];

const MARGIN_MS = 10_000;

/** Enough for the slowest mask to run each of its operations once, so that the Worker speaks first. */
function timeoutOf({ masks }: ServerConfig): number {
  const longest = masks.map(({ operations }) =>
    operations.reduce((sum, operation) => sum + (operation.timeoutMs ?? 0), MARGIN_MS),
  );
  return Math.ceil(Math.max(USUAL_TIMEOUT_MS, ...longest));
}

/** The prefix keeps a header such as `user` from sending $USER, and none may take the key's variable. */
const fromEnvironment = (header: string): { variable: string } => ({
  variable: `TOOLMASK_${header.toUpperCase().replaceAll("-", "_").replace(/^KEY$/, "HEADER_KEY")}`,
});

/** On a public Worker, only a key can carry a scope or vouch for an identity. */
function needsKey({ auth, scopes, slots }: ServerConfig): boolean {
  return auth === "keys" || scopes.length > 0 || slots.identity.length > 0;
}

/** Whether a call goes through when nobody sends this argument, as it does with the time zone. */
function hasDefault(arg: SystemArg): boolean {
  // An argument with a header reads no more of a call than this.
  const call: unknown = { caller: { claims: {} }, headers: new Headers() };
  try {
    arg.resolve(call as Parameters<SystemArg["resolve"]>[0]);
    return true;
  } catch {
    return false;
  }
}

function headersOf(
  served: ServerConfig,
  conversation: Record<string, Header>,
  given?: Headers,
): Record<string, Header> {
  const headers: Record<string, Header> = {};
  if (needsKey(served)) headers.authorization = { prefix: "Bearer ", variable: KEY };
  const args = served.masks.flatMap((mask) => mask.systemArgs.map(([, arg]) => arg));
  for (const [header, readers] of Map.groupBy(args, (arg) => arg.header)) {
    if (header)
      headers[header] = { ...fromEnvironment(header), optional: readers.every(hasDefault) };
  }
  return { ...headers, ...(served.state && conversation), ...Object.fromEntries(given ?? []) };
}

const isLocal = ({ target, url }: Options): boolean => target === undefined && !url;

/** The local key is a host's, which must name a conversation, and an editor has no id to give. */
function localId(client: string, root: string, hasKey: boolean): string {
  if (hasKey) return `${client}-on-this-machine`;
  // The id alone then approves and resets, so a model must not be able to guess it. Made from the
  // key, it is the same for each Worker and each time.
  return `${client}-${hash("sha256", `${client} ${localKey(root)}`).slice(0, 32)}`;
}

function conversationHeaders(client: App | Library, id?: string): Record<string, Header> {
  const variable = fromEnvironment(CONVERSATION_HEADER);
  if ("code" in client) return { [CONVERSATION_HEADER]: variable };
  if (client.namesChats) return {};
  return { [CONVERSATION_HEADER]: id ?? variable, [SHARED_HEADER]: "true" };
}

export async function serversOf(
  project: Project,
  names: string[],
  options: Options,
): Promise<Server[]> {
  const workers = selectWorkers(project, names);
  if (options.url && workers.length > 1) throw new Error("--url is the address of one Worker.");
  const target =
    options.target === undefined ? undefined : findTarget(readTargets(project), options.target);
  const client: App | Library = CLIENTS[options.client];
  const stdio = options.stdio || ("file" in client && client.onlyStdio);
  const servers: Server[] = [];
  const owners = new Map<string, string>();
  for (const worker of workers) {
    const { served } = await loadWorker(project, worker);
    if (!served) throw new Error(`${worker.name} is a plain Worker, which serves no tools.`);
    const agent = served.registry && options.agent;
    if (served.registry && !agent)
      throw new Error(`${worker.name} is a gateway. Add --agent <name>.`);
    if (options.agent && workers.length === 1 && !agent)
      throw new Error(`${worker.name} is no gateway, so it has no agents.`);
    for (const { name } of "code" in client && !agent ? served.masks : []) {
      if (owners.has(name)) {
        const both = `${owners.get(name)} and ${worker.name}`;
        throw new Error(`${both} both serve ${name}, and an agent needs distinct names.`);
      }
      owners.set(name, worker.name);
    }
    const url =
      options.url ?? (target ? targetUrl(target, worker) : await localUrl(project, worker));
    const hasKey = Boolean(stdio) || needsKey(served);
    const id = isLocal(options) ? localId(options.client, project.root, hasKey) : undefined;
    const server = {
      name: agent ?? worker.name,
      url: mcpUrl(url, agent).href,
      headers: headersOf(served, conversationHeaders(client, id), options.header),
      timeoutMs: timeoutOf(served),
      hasPage: Boolean(served.state),
    };
    const place = { worker: worker.name, agent, local: isLocal(options) };
    servers.push(stdio ? startedByClient(server, project, place) : server);
  }
  return servers;
}

function refuseUnfitOptions(client: App | Library, options: Options): void {
  const { client: name, write, stdio, replace } = options;
  if ("code" in client && (write || stdio)) {
    const option = write ? "--write" : "--stdio";
    throw new Error(
      `${option} is not for ${name}, whose output is code. Save that with: > tools.ts`,
    );
  }
  if (replace && !write) throw new Error("--replace goes with --write.");
  if (stdio && !isLocal(options) && name !== "claude-desktop")
    throw new Error(`${name} reaches a deployed Worker by its URL. Leave out --stdio.`);
}

/** Prints or writes the servers, and says where they go. */
function output(client: App | Library, servers: Server[], root: string, options: Options): string {
  if ("code" in client) {
    console.log(client.code(servers));
    return `Save it as a .ts file. It needs ${client.needs}.`;
  }
  const usual = client.file.path(root);
  const path = resolve(options.file ?? usual);
  if (isToml(path) !== isToml(usual))
    throw new Error(`${options.client} reads a ${extname(usual)} file, and not ${path}.`);
  const entries = Object.fromEntries(servers.map((server) => [server.name, client.entry(server)]));
  const all = { path, list: client.file.list, entries, root };
  const shown = shownPath(path);
  if (options.write) {
    writeEntries(all, options.replace);
    return `Wrote ${Object.keys(entries).join(", ")} to ${shown}.`;
  }
  console.log(entriesText(all).trimEnd());
  return `Merge it into ${shown}, or add --write.`;
}

export async function connect(names: string[], options: Options): Promise<void> {
  const client: App | Library = CLIENTS[options.client];
  refuseUnfitOptions(client, options);
  refuseCredentials(options);
  const project = readProject(options.config);
  const servers = await serversOf(project, names, options);
  console.error(output(client, servers, project.root, options));
  let keyFile: string | undefined;
  if (isLocal(options)) {
    localKey(project.root);
    keyFile = relative(".", join(project.root, LOCAL_KEY_FILE));
  }
  for (const line of adviceOn(options.client, servers, keyFile)) console.error(line);
}
