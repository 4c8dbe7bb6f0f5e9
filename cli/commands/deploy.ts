import type { Command } from "commander";
import { projectCommand, type ProjectOptions } from "../arguments.ts";

export function addDeploy(program: Command): void {
  projectCommand(program, "deploy [worker...]", "deploy order-status", "deploy --dry-run")
    .description("Deploy the Workers (default: all), after those that they are bound to")
    .option("--dry-run", "check and build, with no account and no network")
    .action(async (names: string[], options: ProjectOptions & { dryRun?: boolean }) => {
      const { readProject } = await import("../project/config.ts");
      const { deploy } = await import("../deploy/deploy.ts");
      await deploy(readProject(options.config), names, options.dryRun ?? false);
    });
}
