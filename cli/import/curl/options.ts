import type { Command } from "commander";
import type { ImportOptions } from "../import.ts";

const TAKEN = "curl sample config name api worker read add omit fix inject pick print".split(" ");

export function addCurlOptions(command: Command): Command {
  return command
    .option("--curl <command>", "a working curl command to draft from, or - for standard input")
    .option("--sample <file>", "a saved answer, for --curl or to mend one operation's description");
}

/** Imports the command of --curl if there is one, and says whether there was. */
export async function importedCurl(source: string | undefined, command: Command): Promise<boolean> {
  const { curl, ...options } = command.opts<ImportOptions & { curl?: string }>();
  if (curl === undefined) {
    if (source === undefined) command.error("error: pass a file or a URL to import, or --curl.");
    return false;
  }
  if (source !== undefined) command.error("error: put the whole command of --curl in quotes.");
  const stray = command.options.find(
    (one) =>
      command.getOptionValueSource(one.attributeName()) === "cli" &&
      !TAKEN.includes(one.attributeName()),
  );
  if (stray) command.error(`error: ${stray.long} is not for --curl.`);
  await (await import("./import-curl.ts")).importCurl(curl, options);
  return true;
}
