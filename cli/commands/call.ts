import type { Command } from "commander";
import { agentOption, headerOption, parseInput, parseUrl, projectCommand } from "../arguments.ts";
import type { ProjectOptions } from "../arguments.ts";
import type { Call } from "../client.ts";
import { withWorker } from "../local/with-worker.ts";
import { findConfig } from "../project/find-config.ts";

interface Options extends ProjectOptions {
  header?: Headers;
  agent?: string;
  url?: URL;
  json?: boolean;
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
  };
  const result = options.url
    ? await callDeployed(options.url, request)
    : await withWorker(findConfig(options.config), worker, (root, origin) =>
        callLocal(root, origin, request),
      );
  await printResult(result, options.json);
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
    .option("--json", "print the whole MCP result")
    .action(call);
}
