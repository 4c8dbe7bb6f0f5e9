import { Option, type Command } from "commander";
import { agentOption, parseUrl, projectCommand } from "../arguments.ts";

export function addReport(program: Command): void {
  projectCommand(
    program,
    "report [worker...]",
    "report",
    "report gateway --since 24h --target production",
  )
    .description("Show how agents fare with each tool, and what to change")
    .option("--since <time>", "a span such as 12h, 7d or 2w, or a date", "7d")
    .addOption(agentOption())
    .option("--json", "print it as JSON")
    .option("--target <name>", "the Workers as deployed to this target, with TOOLMASK_KEY")
    .addOption(
      new Option("--url <url>", "a deployed Worker, with the key in TOOLMASK_KEY")
        .argParser(parseUrl)
        .conflicts("target"),
    )
    .option("--apply <id>", "of a gateway: save a suggestion as the tool's next version")
    .addOption(new Option("--case <id>", "print a failure as an eval case").conflicts("apply"))
    .option("--user <text>", "for --case: what the person had asked")
    .action(async (workers, options) =>
      (await import("../report/report.ts")).report(workers, options),
    );
}
