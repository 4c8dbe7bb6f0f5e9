import { dirname } from "node:path";
import { editOrAsk } from "./add-worker.ts";
import type { Added } from "./add-worker.ts";
import { bindObject, checkHost, entryOf, hostOf } from "./hosted-object.ts";
import type { HostedObject } from "./hosted-object.ts";

const IMPORT = 'import { conversations } from "toolmask/state";';

const HOST_ENTRY = `// Holds each conversation's state for the Workers that bind it. It serves nothing itself.
export { ConversationObject } from "toolmask/state";

export default {
  fetch: (): Response => new Response("Not found", { status: 404 }),
};
`;

const STATE: HostedObject = {
  purpose: "Conversation state",
  binding: { name: "CONVERSATIONS", class_name: "ConversationObject" },
  host: "conversations",
  entry: HOST_ENTRY,
  settings: { workers_dev: false },
};

/** The Worker, here or in another project, that holds this project's conversations. */
export function stateHost(configPath: string): string | undefined {
  return hostOf(STATE, configPath);
}

/** Throws if `addState` would, so that a command can stop before it has written anything. */
export function checkState(configPath: string, workers: string[]): void {
  checkHost(STATE, configPath, workers);
}

/** Gives a Worker conversation state. What cannot be edited safely is left to the user. */
export async function addState(configPath: string, worker: string): Promise<Added> {
  const main = entryOf(configPath, worker);
  const bound = bindObject(STATE, configPath, worker);
  const { withState } = await import("./edit-entry.ts");
  const ask = `In ${main}, pass \`state: conversations(), taint: { mode: "confirm" }\` to serve(), with:\n  ${IMPORT}`;
  const { changed, todo } = editOrAsk(dirname(configPath), main, withState, ask);
  return { changed: [...bound, ...changed], todo };
}
