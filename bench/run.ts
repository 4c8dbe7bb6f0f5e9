import { Command, InvalidArgumentError, Option } from "commander";
import { heading, resultTable, targetTable, writePage } from "./harness/report.ts";
import { runScenario } from "./harness/rounds.ts";
import type { Result, Settings } from "./harness/rounds.ts";
import { suites } from "./suites/index.ts";

const ROUNDS = 9;
const scenarios = suites.flatMap((suite) => suite.scenarios);

function upTo(limit: number): (text: string) => number {
  return (text) => {
    if (Number(text) > 0 && Number(text) <= limit) return Number(text);
    throw new InvalidArgumentError(`Pass a number above 0 and up to ${limit}.`);
  };
}

const program = new Command("npm run bench --")
  .addOption(
    new Option("--only <scenario...>", "run only these").choices(scenarios.map(({ name }) => name)),
  )
  .option("--servers <name...>", "run only these rows, such as: floor toolmask sdk2+checks")
  .option("--rounds <count>", "the rounds of each row", upTo(99), ROUNDS)
  .option("--seconds <length>", "the length of a round", upTo(60), 0.5)
  .option("--profile", "print the busiest functions of each Worker under load", false)
  .addOption(
    new Option("--write", "put the tables in bench/results.md").conflicts([
      "only",
      "servers",
      "profile",
    ]),
  )
  .parse();
const options = program.opts<Settings & { only?: string[]; write?: boolean }>();
if (process.platform !== "linux") program.error("The benchmark reads /proc, so it needs Linux.");
if (options.write && options.rounds < ROUNDS) program.error(`--write needs ${ROUNDS} rounds.`);
if (options.profile) options.servers ??= ["toolmask"];
// Exiting runs the handlers that end the child processes, one for each row.
process.setMaxListeners(100);
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => process.exit(1));

console.log(`${heading(options)}\n`);
const results: Result[] = [];
const failures: string[] = [];
for (const scenario of scenarios.filter(({ name }) => options.only?.includes(name) ?? true)) {
  try {
    const result = await runScenario(scenario, options);
    if (result.rows.size === 0) continue;
    results.push(result);
    console.log(`${resultTable(result)}\n`);
  } catch (error) {
    failures.push(scenario.name);
    console.error(`error: ${scenario.name}: ${(error as Error).message}\n`);
  }
}
const targets = targetTable(
  suites.flatMap((suite) => suite.targets ?? []),
  results,
);
console.log(targets);

if (failures.length > 0) program.error(`\nFailed: ${failures.join(", ")}.`);
const unknown = options.servers?.filter((name) => !results.some(({ rows }) => rows.has(name)));
if (unknown?.length) program.error(`\nNo scenario that ran has the row ${unknown.join(", ")}.`);
if (options.write) writePage([heading(options), targets, ...results.map(resultTable)].join("\n\n"));
