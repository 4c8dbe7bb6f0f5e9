import type { Command } from "commander";
import { agentOption, headerOption, parseInput, parseUrl, projectCommand } from "../arguments.ts";
import type { ProjectOptions } from "../arguments.ts";
import type { Approve, Call } from "../client.ts";
import { withWorker } from "../local/with-worker.ts";
import { printable } from "../printable.ts";
import { findConfig } from "../project/find-config.ts";

interface Options extends ProjectOptions {
  header?: Headers;
  agent?: string;
  url?: URL;
  json?: boolean;
  approve?: boolean;
}

/** On stderr, so that stdout holds only what the model would read. */
function approver({ approve }: Options): Approve | undefined {
  if (!approve && !(process.stdin.isTTY && process.stderr.isTTY)) return undefined;
  return async (question) => {
    console.error(printable(question));
    if (approve) return true;
    const { confirm } = await import("@clack/prompts");
    const asked = { message: "Approve?", initialValue: false, output: process.stderr };
    return (await confirm(asked)) === true;
  };
}

async function call(
  worker: string,
  tool: string,
  input: Call["input"] | undefined,
  options: Options,
): Promise<void> {
  const { callDeployed, callLocal, printResult } = await import("../client.ts");
  const request = {
    worker,
    agent: options.agent,
    tool,
    input: input ?? {},
    headers: options.header,
    approve: approver(options),
  };
  const result = options.url
    ? await callDeployed(options.url, request)
    : await withWorker(findConfig(options.config), worker, (root, origin) =>
        callLocal(root, origin, request),
      );
  await printResult(result, options.json);
  if (result._meta?.["toolmask/approval"]) {
    const page = options.url ? "" : " The link works only if `toolmask dev` is running.";
    console.error(`There is no terminal to ask in. To approve this call, add --approve.${page}`);
  }
  if (result.isError) process.exitCode = 1;
}

export function addCall(program: Command): void {
  projectCommand(
    program,
    "call <worker> <tool>",
    `call order-status order_status '{"order_id":"1001"}' -H 'x-tenant-id: acme'`,
    `call stock-price stock_price '{"symbol":"AAPL"}' --url https://stock-price.example.com/mcp`,
  )
    .description("Call one tool, and print what the model would read")
    .argument("[json]", "the tool's arguments (default: none)", parseInput)
    .addOption(agentOption())
    .addOption(headerOption())
    .option("--url <url>", "call a deployed Worker, with the key in TOOLMASK_KEY", parseUrl)
    .option("--approve", "say yes if the call needs a person's approval")
    .option("--json", "print the whole MCP result")
    .action(call);
}
