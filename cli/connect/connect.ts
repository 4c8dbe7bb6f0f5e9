import { join, relative } from "node:path";
import { quote } from "shlex";
import { CONVERSATION_HEADER, SHARED_HEADER } from "../../shared/tooling.ts";
import type { Served } from "../../shared/tooling.ts";
import { mcpUrl } from "../arguments.ts";
import type { ProjectOptions } from "../arguments.ts";
import { LOCAL_KEY_FILE, localKey } from "../local/state.ts";
import { readProject, selectWorkers } from "../project/config.ts";
import { loadWorker } from "../project/load.ts";
import { findTarget, readTargets } from "../targets/targets.ts";
import type { TargetOptions } from "../targets/targets.ts";
import { localUrl, targetUrl } from "./address.ts";
import { CLIENTS, KEY } from "./clients.ts";
import type { Client, Header, Server } from "./clients.ts";

interface Options extends ProjectOptions, TargetOptions {
  client: keyof typeof CLIENTS;
  agent?: string;
  url?: URL;
  header?: Headers;
}

type ServerConfig = Served["toolmask"];

const USUAL_TIMEOUT_MS = 60_000;
const MARGIN_MS = 10_000;

/** Enough for the slowest mask to run each of its operations once, so that the Worker speaks first. */
function timeoutOf({ masks }: ServerConfig): number {
  const longest = masks.map(({ operations }) =>
    operations.reduce((sum, operation) => sum + (operation.timeoutMs ?? 0), MARGIN_MS),
  );
  return Math.ceil(Math.max(USUAL_TIMEOUT_MS, ...longest));
}

/** The prefix keeps a header such as `user` from sending $USER, and none may take the key's variable. */
const fromEnvironment = (header: string): Header => ({
  variable: `TOOLMASK_${header.toUpperCase().replaceAll("-", "_").replace(/^KEY$/, "HEADER_KEY")}`,
});

function headersOf(
  served: ServerConfig,
  conversation: Record<string, Header>,
  given?: Headers,
): Record<string, Header> {
  const headers: Record<string, Header> = {};
  // On a public Worker, only a key can carry a scope or vouch for an identity.
  if (served.auth === "keys" || served.scopes.length > 0 || served.slots.identity.length > 0) {
    headers.authorization = { prefix: "Bearer ", variable: KEY };
  }
  for (const [, { header }] of served.masks.flatMap((mask) => mask.systemArgs)) {
    if (header) headers[header] = fromEnvironment(header);
  }
  return { ...headers, ...(served.state && conversation), ...Object.fromEntries(given ?? []) };
}

function refuseCredentials({ url, header }: Options): void {
  const secret = ["authorization", "proxy-authorization", "cookie"].find((name) =>
    header?.has(name),
  );
  if (!secret && !url?.username && !url?.password) return;
  const where = secret ? `The header ${secret}` : "The URL";
  throw new Error(
    `${where} would put a credential in a file. The client reads the key from ${KEY}.`,
  );
}

/** What the user must still do, on stderr. */
function advise(servers: Server[], options: Options, keyFile?: string): void {
  const client: Client = CLIENTS[options.client];
  console.error(client.advice);
  const variables = new Map<string, string>();
  for (const [name, value] of servers.flatMap(({ headers }) => Object.entries(headers))) {
    if (typeof value !== "string") variables.set(name, value.variable);
  }
  for (const [name, variable] of variables) {
    if (name === CONVERSATION_HEADER) {
      const how = client.code ? "Pass connect() an id for each conversation" : `Set ${variable}`;
      console.error(`${how}: a host key or a public Worker needs one, of 16 characters or more.`);
    } else if (variable !== KEY) {
      console.error(`Set ${variable} for the header ${name}, unless the key's claim supplies it.`);
    } else if (keyFile) {
      console.error(`Start the client after: export ${KEY}="$(cat ${quote(keyFile)})"`);
    } else {
      console.error(`Set ${KEY} to a key from \`toolmask key add\`.`);
    }
  }
  for (const { name, timeoutMs } of servers) {
    if (options.client !== "cursor" || timeoutMs <= USUAL_TIMEOUT_MS) continue;
    console.error(`warning: ${name} may take ${timeoutMs / 1000} s, and mcp.json has no timeout.`);
  }
}

export async function connect(names: string[], options: Options): Promise<void> {
  refuseCredentials(options);
  const project = readProject(options.config);
  const workers = selectWorkers(project, names);
  if (options.url && workers.length > 1) throw new Error("--url is the address of one Worker.");
  const target =
    options.target === undefined ? undefined : findTarget(readTargets(project), options.target);
  const local = !target && !options.url;
  const client: Client = CLIENTS[options.client];
  // The local key is a host's, which must name a conversation, and an editor has no id to give.
  const id =
    local && !client.code
      ? `${options.client}-on-this-machine`
      : fromEnvironment(CONVERSATION_HEADER);
  const conversation = {
    [CONVERSATION_HEADER]: id,
    ...(!client.code && { [SHARED_HEADER]: "true" }),
  };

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
    for (const { name } of client.code && !agent ? served.masks : []) {
      if (owners.has(name)) {
        const both = `${owners.get(name)} and ${worker.name}`;
        throw new Error(`${both} both serve ${name}, and an agent needs distinct names.`);
      }
      owners.set(name, worker.name);
    }
    const url =
      options.url ?? (target ? targetUrl(target, worker) : await localUrl(project, worker));
    servers.push({
      name: agent ?? worker.name,
      url: mcpUrl(url, agent).href,
      headers: headersOf(served, conversation, options.header),
      timeoutMs: timeoutOf(served),
    });
  }
  console.log(client.print(servers));
  if (local) localKey(project.root);
  advise(servers, options, local ? relative(".", join(project.root, LOCAL_KEY_FILE)) : undefined);
}
