import { dirname } from "node:path";
import type { CallToolResult } from "@modelcontextprotocol/client";
import { InvalidArgumentError, type Command } from "commander";
import { headerOption, parseInput, projectCommand, type ProjectOptions } from "../arguments.ts";
import type { Call } from "../client.ts";
import { findConfig } from "../project/find-config.ts";

interface Options extends ProjectOptions {
  header?: Headers;
  url?: URL;
  json?: boolean;
}

function parseUrl(text: string): URL {
  const url = URL.parse(text);
  const loopback = url && ["127.0.0.1", "localhost", "[::1]"].includes(url.hostname);
  if (!url || !(url.protocol === "https:" || (url.protocol === "http:" && loopback))) {
    throw new InvalidArgumentError("Pass an https:// URL. Plain http would expose the key.");
  }
  if (url.pathname === "/") url.pathname = "/mcp";
  return url;
}

/** Uses the running `dev`, else starts the Worker for this one call. */
async function callInProject(configPath: string, call: Call): Promise<CallToolResult> {
  const root = dirname(configPath);
  const { callLocal } = await import("../client.ts");
  const { runningDev } = await import("../local/state.ts");
  const origin = await runningDev(root, call.worker);
  if (origin) return callLocal(root, origin, call);

  const { prepareSession } = await import("../local/session.ts");
  const session = await prepareSession({ configPath, names: [call.worker], log: console.error });
  if (!session.workers.find(({ name }) => name === call.worker)?.served) {
    throw new Error(`${call.worker} is a plain Worker, with no tools.`);
  }
  for (const warning of session.warnings) console.error(`warning: ${warning}`);
  const runtime = await session.start({ migrations: true });
  return callLocal(root, runtime.origin, call).finally(runtime.close);
}

async function call(
  worker: string,
  tool: string,
  input: Call["input"] | undefined,
  options: Options,
): Promise<void> {
  const { callDeployed, printResult } = await import("../client.ts");
  const request = { worker, tool, input: input ?? {}, headers: options.header };
  const result = options.url
    ? await callDeployed(options.url, request)
    : await callInProject(findConfig(options.config), request);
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
    .addOption(headerOption())
    .option("--url <url>", "call a deployed Worker, with the key in TOOLMASK_KEY", parseUrl)
    .option("--json", "print the whole MCP result")
    .action(call);
}
