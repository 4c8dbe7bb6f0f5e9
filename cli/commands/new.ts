import type { Command } from "commander";
import { projectCommand, type ProjectOptions } from "../arguments.ts";
import { findConfig } from "../project/find-config.ts";

export function addNew(program: Command): void {
  projectCommand(program, "new <mask>", "new find_customer", "new cancel_order --worker orders")
    .description("Add a mask with its test, its Worker and its entry in wrangler.toml")
    .option("--worker <worker>", "the Worker that serves it, new or not (default: its own)")
    .action(async (name: string, { config, worker }: ProjectOptions & { worker?: string }) =>
      (await import("../scaffold/new-mask.ts")).newMask(findConfig(config), name, worker),
    );
}
