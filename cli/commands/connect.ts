import { Option, type Command } from "commander";
import { agentOption, headerOption, parseUrl, projectCommand } from "../arguments.ts";
import { CLIENTS } from "../connect/clients.ts";

export function addConnect(program: Command): void {
  projectCommand(
    program,
    "connect <worker...>",
    "connect order-status --client claude-code -H 'x-tenant-id: acme'",
    "connect order-status stock-price --client openai-agents --target production",
  )
    .description("Print a client's configuration for the Workers (default: as `dev` serves them)")
    .addOption(
      new Option("--client <name>", "the client")
        .choices(Object.keys(CLIENTS))
        .makeOptionMandatory(),
    )
    .option("--target <name>", "the Workers as deployed to this target of toolmask.toml")
    .addOption(
      new Option("--url <url>", "one Worker, at this URL").argParser(parseUrl).conflicts("target"),
    )
    .addOption(agentOption())
    .addOption(headerOption())
    .action(async (names, options) =>
      (await import("../connect/connect.ts")).connect(names, options),
    );
}
