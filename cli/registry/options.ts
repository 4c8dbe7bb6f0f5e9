import { Option, type Command } from "commander";
import { parseUrl } from "../arguments.ts";

/** The options that choose a registry. With none, it is the local one. */
export function registryOptions(command: Command): Command {
  return command
    .option("--worker <name>", "the gateway (default: the only one)")
    .option("--target <name>", "the gateway as deployed to this target, with TOOLMASK_KEY")
    .addOption(
      new Option("--url <url>", "a deployed gateway, with the key in TOOLMASK_KEY")
        .argParser(parseUrl)
        .conflicts(["target", "worker"]),
    );
}
