import type { Command } from "commander";
import { CONVERSATION_HEADER } from "../../shared/tooling.ts";
import { parseUrl, projectCommand } from "../arguments.ts";
import type { ProjectOptions } from "../arguments.ts";
import { withWorker } from "../local/with-worker.ts";
import { printable } from "../printable.ts";
import { findConfig } from "../project/find-config.ts";

interface Options extends ProjectOptions {
  id?: string | false;
  caller?: string;
  url?: URL;
}

async function manage(method: string, worker: string, options: Options): Promise<void> {
  const { deployedHeaders, localHeaders, refusalIn } = await import("../client.ts");
  const { id, caller } = options;
  const send = async (mcp: URL, defaults: Record<string, string>): Promise<unknown> => {
    const url = new URL("conversation", mcp);
    const headers = new Headers(defaults);
    if (caller !== undefined) url.searchParams.set("caller", caller);
    if (id) headers.set(CONVERSATION_HEADER, id);
    else if (id !== undefined || caller !== undefined) headers.delete(CONVERSATION_HEADER);
    const init = {
      method,
      headers,
      redirect: "error",
      signal: AbortSignal.timeout(30_000),
    } as const;
    const response = await fetch(url, init).catch((cause) => {
      throw new Error(`${url.origin} did not answer`, { cause });
    });
    if (response.ok) return response.json();
    if (response.status !== 404) throw await refusalIn(response);
    throw new Error(`${worker} keeps no conversations. Name a Worker whose serve() has \`state\`.`);
  };
  const state = options.url
    ? await send(options.url, deployedHeaders())
    : await withWorker(findConfig(options.config), worker, (root, origin) =>
        send(new URL(`${origin}/${worker}/mcp`), localHeaders(root)),
      );
  console.log(printable(JSON.stringify(state, null, 2)));
}

export function addConversation(program: Command): void {
  const parent = program
    .command("conversation")
    .description("Show or reset a conversation")
    .addHelpText("after", "\nExample:\n  toolmask conversation show blog");
  for (const [name, method, description] of [
    ["show", "GET", "Print what a conversation has read and saved"],
    ["reset", "DELETE", "Forget its taint, saved values and approvals, and close its sessions"],
  ] as const) {
    projectCommand(
      parent,
      `${name} <worker>`,
      `conversation ${name} blog --caller support-bot --id chat-42`,
    )
      .description(description)
      .option("--id <id>", "its x-conversation-id (default: the one that `call` sends)")
      .option("--no-id", "the conversation of a client that sends no id")
      .option("--caller <name>", "another caller's, which needs the scope toolmask:admin")
      .option("--url <url>", "ask a deployed Worker, with the key in TOOLMASK_KEY", parseUrl)
      .action((worker: string, options: Options) => manage(method, worker, options));
  }
}
