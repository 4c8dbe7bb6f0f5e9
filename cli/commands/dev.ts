import { dirname } from "node:path";
import type { Command } from "commander";
import { headerOption, parseInput, parsePort, projectCommand } from "../arguments.ts";
import type { ProjectOptions } from "../arguments.ts";
import type { Call } from "../client.ts";
import { explain } from "../explain.ts";
import { findConfig } from "../project/find-config.ts";

interface Options extends ProjectOptions {
  port: number;
  verbose?: boolean;
  call?: string[];
  header?: Headers;
}

function firstCall(command: Command, { call, header }: Options): Call | undefined {
  if (!call) return header && command.error("error: --header goes with --call.");
  const [worker, tool, json = "{}", ...rest] = call;
  if (!worker || !tool || rest.length > 0)
    command.error("error: --call takes <worker> <tool> [json].");
  try {
    return { worker, tool, input: parseInput(json), headers: header };
  } catch (error) {
    return command.error(`error: --call: ${explain(error)}`);
  }
}

async function dev(names: string[], options: Options, command: Command): Promise<void> {
  const call = firstCall(command, options);
  const configPath = findConfig(options.config);
  const { serveProject } = await import("../local/dev-server.ts");
  const { port, verbose = names.length > 0 } = options;
  const origin = await serveProject({ configPath, names, log: console.log }, { port, verbose });
  if (!call) return;
  const { callLocal, printResult } = await import("../client.ts");
  console.log(`\nCalling ${call.tool} on ${call.worker} with ${JSON.stringify(call.input)}`);
  await callLocal(dirname(configPath), origin, call).then(printResult, (error) =>
    console.error(`error: ${explain(error)}`),
  );
}

export function addDev(program: Command): void {
  projectCommand(
    program,
    "dev [worker...]",
    "dev",
    `dev --call stock-price stock_price '{"symbol":"AAPL"}'`,
  )
    .description("Run the Workers (default: all) on 127.0.0.1, and reload them on change")
    .option("-p, --port <port>", "the port, or 0 for a free one", parsePort, 8787)
    .option("--verbose", "show each Worker that needs settings, and which they are")
    .option("--call <call...>", "once ready, make and show one call: <worker> <tool> [json]")
    .addOption(headerOption())
    .action(dev);
}
