import { Option, type Command } from "commander";
import { agentOption, headerOption, parseUrl, projectCommand } from "../arguments.ts";
import { CLIENTS } from "../connect/clients.ts";

export function addConnect(program: Command): void {
  projectCommand(
    program,
    "connect <worker...>",
    "connect order-status --client claude-code -H 'x-tenant-id: acme'",
    "connect order-status --client codex --write",
    "connect order-status stock-price --client openai-agents --target production",
  )
    .description(
      "Print or write a client's configuration for the Workers (default: as `dev` serves them)",
    )
    .addOption(
      new Option("--client <name>", "the client")
        .choices(Object.keys(CLIENTS))
        .makeOptionMandatory(),
    )
    .option("--target <name>", "the Workers as deployed to this target of toolmask.toml")
    .addOption(
      new Option("--url <url>", "one Worker, at this URL").argParser(parseUrl).conflicts("target"),
    )
    .option("--stdio", "have the client start the Workers itself, so that no `dev` need run")
    .option("--write", "merge it into the client's file, in place of printing it")
    .addOption(
      new Option("--file <path>", "write to this file, not the usual one").implies({ write: true }),
    )
    .option("--replace", "with --write: overwrite a server of the same name, whatever it is")
    .addOption(agentOption())
    .addOption(headerOption())
    .action(async (names, options) =>
      (await import("../connect/connect.ts")).connect(names, options),
    );
}
