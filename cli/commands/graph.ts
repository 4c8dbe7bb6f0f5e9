import type { Command } from "commander";
import { projectCommand } from "../arguments.ts";
import { registryOptions } from "../registry/options.ts";

export function addGraph(program: Command): void {
  registryOptions(
    projectCommand(program, "graph [name]", "graph", "graph upstream:shop --target production"),
  )
    .description("Show what uses what, or who is affected if a mask, operation or upstream changes")
    .option("--json", "print the nodes as JSON")
    .action(async (name, options) => (await import("../registry/graph.ts")).graph(name, options));
}
