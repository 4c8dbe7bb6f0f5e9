import { Option, type Command } from "commander";
import { headerOption, projectCommand } from "../arguments.ts";
import type { ProjectOptions } from "../arguments.ts";
import { explain } from "../explain.ts";
import type { PinOptions } from "../pin/pin.ts";
import { printable } from "../printable.ts";

async function pin(
  names: string[],
  options: PinOptions & ProjectOptions,
  command: Command,
): Promise<void> {
  const { findUpstreams, openProject } = await import("../pin/find-upstreams.ts");
  const { pinUpstream } = await import("../pin/pin.ts");
  const { exitOnSignals } = await import("../bridge/processes.ts");
  exitOnSignals();
  const project = openProject(options.config);
  const upstreams = await findUpstreams(project, names);
  if (upstreams.length > 1 && (options.from ?? options.tool ?? options.accept)) {
    command.error("error: --from, --tool and --accept are for one upstream. Name it before them.");
  }
  for (const found of upstreams) {
    const passed = await pinUpstream(project, found, options).catch((error: unknown) =>
      console.error(printable(`error: ${found.upstream.options.name}: ${explain(error)}`)),
    );
    if (!passed) process.exitCode = 1;
  }
}

export function addPin(program: Command): void {
  const check = new Option("--check", "write nothing, print any drift, and fail if there is some");
  projectCommand(program, "pin [upstream...]", "pin", "pin --check", "pin files --accept read_file")
    .description("Write the tools of MCP upstreams (default: all) to their lock files")
    .addOption(check.conflicts(["accept", "acceptAll", "tool"]))
    .option("--accept <name...>", "serve a new tool, or a new tool.argument")
    .option("--accept-all", "serve all new tools and arguments")
    .option("--tool <name...>", "pin only these tools, now and later")
    .option("--from <file>", "read a saved answer to tools/list, and not the server")
    .option("--worker <name>", "take variables from this Worker (default: the first that uses it)")
    .addOption(headerOption())
    .action(pin);
}
