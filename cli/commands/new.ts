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
  const { state, signIn, worker } = options;
  if (name === undefined && !state && !signIn)
    command.error("error: name the mask, or pass --state or --sign-in.");
  const { newMask, newState } = await import("../scaffold/new-mask.ts");
  const configPath = findConfig(options.config);
  if (name !== undefined) return newMask(configPath, name, options);
  if (state) await newState(configPath, worker);
  if (signIn) await (await import("../scaffold/add-sign-in.ts")).addSignIn(configPath, worker);
}

export function addNew(program: Command): void {
  projectCommand(
    program,
    "new [mask]",
    "new find_customer",
    "new cancel_order --worker orders",
    "new --state",
    "new --sign-in",
  )
    .description("Add a mask with its test, its Worker and its entry in the wrangler configuration")
    .option("--worker <worker>", "the Worker that serves it, new or not (default: its own)")
    .option("--state", "give conversation state to that Worker, and to each that check asks it of")
    .option("--sign-in", "let people sign in to that Worker, or with no mask or Worker to all")
    .action(run);
}
