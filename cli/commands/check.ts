import type { Command } from "commander";
import { projectCommand } from "../arguments.ts";
import type { ProjectOptions } from "../arguments.ts";
import { findingText, tally, tokenTable } from "../check/report.ts";

interface Options extends ProjectOptions {
  json?: boolean;
  strict?: boolean;
  record?: boolean;
  live?: boolean;
}

async function check(
  names: string[],
  { config, json, strict, record, live }: Options,
): Promise<void> {
  const { readProject } = await import("../project/config.ts");
  const { checkProject } = await import("../check/check-project.ts");
  const report = await checkProject(readProject(config), names, { record, live });
  const { findings, tokens, recorded, hasContracts } = report;
  const { errors, warnings, waived } = tally(findings);
  const ok = errors === 0 && !(strict && warnings > 0);
  if (!ok) process.exitCode = 1;
  if (json) {
    const result = { format: 1, ok, errors, warnings, waived, recorded, findings, tokens };
    return console.log(JSON.stringify(result, null, 2));
  }
  const summary = [
    recorded !== undefined && `New versions recorded: ${recorded}.`,
    !hasContracts && "No contracts are recorded. To guard them: toolmask check --record",
    errors + warnings > 0 &&
      "To waive a finding, add [[check.waive]] to toolmask.toml, with its rule, worker or tool, and reason.",
    `Tools: ${tokens.length}. Errors: ${errors}. Warnings: ${warnings}. Waived: ${waived}.`,
  ];
  const open = findings.filter((finding) => !finding.waived).map(findingText);
  const sections = [tokenTable(tokens), open.join("\n"), summary.filter(Boolean).join("\n")];
  console.log(sections.filter(Boolean).join("\n\n"));
}

export function addCheck(program: Command): void {
  projectCommand(program, "check [worker...]", "check", "check --strict --json", "check --record")
    .description("Find faults in the Workers' tools (default: all), and count their tokens")
    .option("--json", "print the findings and tokens as JSON")
    .option("--strict", "fail on warnings too")
    .option("--record", "add new versions' contracts to toolmask.contracts.json")
    .option("--live", "hold allow-lists and statements against the databases of local runs")
    .action(check);
}
