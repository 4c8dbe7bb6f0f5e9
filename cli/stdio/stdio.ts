import { setTimeout as sleep } from "node:timers/promises";
import { CONVERSATION_HEADER, SHARED_HEADER } from "../../shared/tooling.ts";
import { mcpUrl } from "../arguments.ts";
import type { ProjectOptions } from "../arguments.ts";
import { lineReader } from "../bridge/messages.ts";
import { hasUrl } from "../local/router.ts";
import { localKey } from "../local/state.ts";
import { findWorker } from "../project/config.ts";
import { skimProject } from "../project/skim-project.ts";
import { relay } from "./relay.ts";
import type { Endpoint } from "./relay.ts";
import { joinRuntime } from "./shared-runtime.ts";

interface Options extends ProjectOptions {
  agent?: string;
  url?: URL;
  header?: Headers;
}

// For a script that closes its output at once, and still reads the answers.
const LAST_ANSWERS_MS = 5000;

function deployed(url: URL, { agent, header }: Options): Endpoint {
  const key = process.env.TOOLMASK_KEY?.trim();
  const headers = {
    ...(key && { authorization: `Bearer ${key}` }),
    ...Object.fromEntries(header ?? []),
  };
  return async () => ({ url: mcpUrl(url, agent), headers });
}

async function local(worker: string, { config, agent, header }: Options): Promise<Endpoint> {
  const project = skimProject(config);
  const { root, configPath } = project;
  if (!hasUrl(findWorker(project, worker)))
    throw new Error(`${worker} has workers_dev = false and no route, so no client can reach it.`);
  // The id outlives the process, since a resumed chat still holds what it has read.
  const conversation = { [CONVERSATION_HEADER]: "stdio-on-this-machine", [SHARED_HEADER]: "true" };
  const headers = {
    ...(!header?.has(CONVERSATION_HEADER) && conversation),
    ...Object.fromEntries(header ?? []),
  };
  const origin = await joinRuntime(configPath, worker);
  return async () => ({
    url: mcpUrl(`${await origin()}/${encodeURIComponent(worker)}/mcp`, agent),
    // The runtime makes the key, so commands that start together cannot each make their own.
    headers: { authorization: `Bearer ${localKey(root)}`, ...headers },
  });
}

/** Speaks MCP on stdin and stdout, until stdin ends. */
export async function stdio(worker: string, options: Options): Promise<void> {
  const endpoint = options.url ? deployed(options.url, options) : await local(worker, options);
  const send = relay(endpoint, (line) => process.stdout.write(`${line}\n`));
  const pending = new Set<Promise<unknown>>();
  const read = lineReader((line) => {
    const sent: Promise<unknown> = send(line.replace(/^\uFEFF/, "")).then(() =>
      pending.delete(sent),
    );
    pending.add(sent);
  });
  for await (const text of process.stdin.setEncoding("utf8")) read(text);
  read("\n");
  await Promise.race([Promise.all(pending), sleep(LAST_ANSWERS_MS)]);
  if (pending.size > 0)
    console.error("warning: The input ended, so unanswered calls are cancelled.");
  process.stdout.write("", () => process.exit());
}
