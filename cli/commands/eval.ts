import { InvalidArgumentError, type Command } from "commander";
import { headerOption, parseUrl, projectCommand } from "../arguments.ts";
import type { Against, EvalOptions } from "../eval/options.ts";

function collect(text: string, previous: string[] = []): string[] {
  return [...new Set([...previous, ...text.split(",").map((one) => one.trim())])];
}

function whole(min: number, max: number): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= min && Number(text) <= max) return Number(text);
    throw new InvalidArgumentError(`Pass a whole number from ${min} to ${max}.`);
  };
}

function parseShare(text: string): number {
  if (/^\d*\.?\d+$/.test(text) && Number(text) <= 1) return Number(text);
  throw new InvalidArgumentError("Pass a share from 0 to 1, such as 0.9.");
}

function parseAgainst(text: string, previous: Against[] = []): Against[] {
  const [, name, place] = /^([a-z][a-z\d-]*)(?:=(.+))?$/.exec(text) ?? [];
  if (!name || name === "own" || previous.some((one) => one.name === name)) {
    throw new InvalidArgumentError(
      'Pass name, name=worker or name=URL, with a new lower-case name other than "own".',
    );
  }
  return [...previous, { name, place: place?.includes(":") ? parseUrl(place) : place }];
}

function parseUpstream(text: string): URL {
  const { origin, href } = parseUrl(text);
  const { pathname } = new URL(text);
  if (!href.startsWith(`${origin}/`) || /[?#]/.test(href))
    throw new InvalidArgumentError("Pass a URL with no password or query.");
  // parseUrl takes a bare origin for an MCP server's.
  return new URL(origin + pathname);
}

export function addEval(program: Command): void {
  projectCommand(
    program,
    "eval [pack...]",
    "eval --check",
    "eval order-status -m openai-compatible:qwen3:8b --junit evals.xml",
    "eval github -m anthropic:MODEL --against raw=https://mcp.example.com/mcp",
  )
    .description(
      "Test how well models use the tools, on packs named by file, folder or Worker (default: all)",
    )
    .option("-m, --model <provider:model>", "a model to test (repeatable)", collect)
    .option("--judge <provider:model>", 'the model for "judge" rules')
    .option("--url <url>", "test this MCP server, with the key in TOOLMASK_KEY", parseUrl)
    .option("--registry", "run the packs stored in a gateway, on the named agents (default: all)")
    .addOption(headerOption())
    .option(
      "--against <name[=worker|url]>",
      "compare with a wording or other tools (repeatable)",
      parseAgainst,
    )
    .option("--allow-writes <tool>", "let this tool run though it may write (repeatable)", collect)
    .option(
      "--upstream <url>",
      "the API for tasks' requests, with the key in TOOLMASK_UPSTREAM_KEY",
      parseUpstream,
    )
    .addOption(headerOption("--upstream-header", "a header for those requests"))
    .option("--repeats <n>", "tries of each case and task", whole(1, 1000), 3)
    .option("--concurrency <n>", "trials at a time", whole(1, 64), 4)
    .option("--retries <n>", "retries of a rate-limited or failed model request", whole(0, 8), 6)
    .option("--threshold <share>", "the share that each pack must pass", parseShare, 0.9)
    .option("--json <file>", "write the report as JSON")
    .option("--junit <file>", "write the report as JUnit XML")
    .option("--resume", "reuse the last run's trials where nothing has changed")
    .option("--check", "only check the packs against the tools, with no model")
    .addHelpText(
      "after",
      "\nExit codes: 0 passed, 1 failed, 2 wrong usage, 3 a trial could not be scored",
    )
    .action(async (names: string[], options: EvalOptions, command: Command) => {
      if (!options.model && !options.check)
        command.error("error: pass --model provider:model, or --check.");
      await (await import("../eval/command.ts")).evalCommand(names, options);
    });
}
