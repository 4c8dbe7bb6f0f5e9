import type { Command } from "commander";
import { projectCommand } from "../arguments.ts";
import type { ProjectOptions } from "../arguments.ts";

export function addDeploy(program: Command): void {
  projectCommand(
    program,
    "deploy [worker...]",
    "deploy order-status",
    "deploy --target staging --dry-run",
  )
    .description("Deploy the Workers (default: all), after those that they are bound to")
    .option("--target <name>", "a target of toolmask.toml (default: the only one)")
    .option("--dry-run", "check and build, with no account and no network")
    .action(
      async (names: string[], options: ProjectOptions & { dryRun?: boolean; target?: string }) => {
        const { readProject } = await import("../project/config.ts");
        const { deploy } = await import("../deploy/deploy.ts");
        await deploy(readProject(options.config), names, options);
      },
    );
}
