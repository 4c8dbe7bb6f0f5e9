import { InvalidArgumentError, type Command } from "commander";
import { projectCommand } from "../arguments.ts";
import { registryOptions } from "../registry/options.ts";

function parseRevision(text: string): number {
  if (/^\d{1,9}$/.test(text)) return Number(text);
  throw new InvalidArgumentError("Pass a revision's number, as `registry history` shows it.");
}

const DIR = ["--dir <folder>", "where the files are (default: registry/)"] as const;

export function addRegistry(program: Command): void {
  const parent = program
    .command("registry")
    .description("Publish, review and roll back the toolsets of a gateway's agents")
    .addHelpText("after", "\nExample:\n  toolmask registry publish");
  const add = (usage: string, example: string, description: string): Command =>
    registryOptions(projectCommand(parent, usage, `registry ${example}`).description(description));

  add(
    "publish [agent...]",
    "publish support -m 'Show the carrier'",
    "Publish the specs, packs and toolsets in registry/",
  )
    .option(...DIR)
    .option("-m, --message <text>", "a note for the history")
    .action(async (agents, options) =>
      (await import("../registry/sync.ts")).publish(agents, options),
    );
  add("pull", "pull --target production", "Write the specs, packs and live toolsets to registry/")
    .option(...DIR)
    .action(async (options) => (await import("../registry/sync.ts")).pull(options));
  add(
    "history [agent]",
    "history support",
    "List an agent's revisions (default: all that are live or pending)",
  )
    .option("--json", "print them as JSON")
    .action(async (agent, options) =>
      (await import("../registry/revisions.ts")).history(agent, options),
    );
  add("diff <agent>", "diff support 3 --from 1", "Show what a revision changes")
    .argument("[revision]", "its number (default: the newest)", parseRevision)
    .option(
      "--from <revision>",
      "compare with this one (default: the one live before it)",
      parseRevision,
    )
    .option("--json", "print it as JSON")
    .action(async (agent, number, options) =>
      (await import("../registry/revisions.ts")).diff(agent, number, options),
    );
  for (const [name, description] of [
    ["approve", "Make another person's pending revision live"],
    ["rollback", "Publish an earlier revision's toolset again"],
  ] as const) {
    add(`${name} <agent>`, `${name} support 2`, description)
      .argument("<revision>", "its number", parseRevision)
      .action(async (agent, number, options) =>
        (await import("../registry/revisions.ts"))[name](agent, number, options),
      );
  }
  add(
    "reject <agent>",
    "reject support 2 -m 'It shows prices'",
    "Turn down or withdraw a pending revision",
  )
    .argument("<revision>", "its number", parseRevision)
    .option("-m, --message <text>", "the reason, for the history")
    .action(async (agent, number, options) =>
      (await import("../registry/revisions.ts")).reject(agent, number, options),
    );
  add("export", "export > backup.json", "Print every version and revision as JSON").action(
    async (options) => (await import("../registry/revisions.ts")).exportAll(options),
  );
  add(
    "import <file>",
    "import backup.json",
    "Publish the specs, packs and live toolsets of an export",
  ).action(async (file, options) =>
    (await import("../registry/revisions.ts")).importAll(file, options),
  );
}
