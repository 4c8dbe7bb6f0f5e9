import type { Command } from "commander";
import { projectCommand } from "../arguments.ts";
import type { ProjectOptions } from "../arguments.ts";
import { findConfig } from "../project/find-config.ts";
import type { NewOptions } from "../scaffold/new-mask.ts";

async function run(
  name: string | undefined,
  options: ProjectOptions & NewOptions,
  command: Command,
): Promise<void> {
  if (name === undefined && !options.state) command.error("error: name the mask, or pass --state.");
  const { newMask, newState } = await import("../scaffold/new-mask.ts");
  const configPath = findConfig(options.config);
  await (name === undefined
    ? newState(configPath, options.worker)
    : newMask(configPath, name, options));
}

export function addNew(program: Command): void {
  projectCommand(
    program,
    "new [mask]",
    "new find_customer",
    "new cancel_order --worker orders",
    "new --state",
  )
    .description("Add a mask with its test, its Worker and its entry in wrangler.toml")
    .option("--worker <worker>", "the Worker that serves it, new or not (default: its own)")
    .option("--state", "give conversation state to that Worker, and to each that check asks it of")
    .action(run);
}
