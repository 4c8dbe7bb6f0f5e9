import type { Command } from "commander";
import { agentOption, headerOption, parseUrl, projectCommand } from "../arguments.ts";

export function addStdio(program: Command): void {
  projectCommand(program, "stdio <worker>", "stdio order-status -H 'x-tenant-id: acme'")
    .description("Serve a Worker on stdin and stdout, to a client that only starts processes")
    .addOption(agentOption())
    .addOption(headerOption())
    .option("--url <url>", "pass on to a deployed Worker, with the key in TOOLMASK_KEY", parseUrl)
    .action(async (worker, options) => (await import("../stdio/stdio.ts")).stdio(worker, options));
  program
    .command("stdio-runtime", { hidden: true })
    .requiredOption("--config <file>")
    .action(async ({ config }) => (await import("../stdio/shared-runtime.ts")).hostRuntime(config));
}
