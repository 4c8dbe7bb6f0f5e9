import { Option, type Command } from "commander";
import { commaList } from "../../arguments.ts";
import type { ProjectOptions } from "../../arguments.ts";
import { CLIENT_FILES } from "../../connect/client-files.ts";
import type { ClientName } from "./server-list.ts";

export interface ServerOptions extends ProjectOptions {
  keep?: string[];
  client?: ClientName;
  project?: string;
  write?: boolean;
  worker?: string;
  list?: boolean;
  json?: boolean;
}

const OWN = ["keep", "client", "project", "write"];
const SHARED = ["config", "worker", "list", "json"];

export function addServerOptions(command: Command): Command {
  return command
    .optionsGroup("For a client's list of MCP servers:")
    .option(
      "--keep <server.tool>",
      "tools to serve, or whole servers, with commas between",
      commaList,
    )
    .option("--write", "put the Worker in that file, in place of the imported servers")
    .addOption(
      new Option("--client <name>", "whose file it is (default: from its path and keys)").choices(
        Object.keys(CLIENT_FILES),
      ),
    )
    .option("--project <folder>", "the folder in which the client runs the servers")
    .optionsGroup("Options:");
}

/** Imports `source` if it is a list of servers, and says whether it was. */
export async function importedServers(
  source: string | undefined,
  command: Command,
): Promise<boolean> {
  if (source === undefined) return false;
  const options: ServerOptions = command.opts();
  const given = command.options.filter(
    (one) => command.getOptionValueSource(one.attributeName()) === "cli",
  );
  const { isServerList } = await import("./server-list.ts");
  if (!given.some((one) => OWN.includes(one.attributeName())) && !isServerList(source))
    return false;
  const stray = given.find((one) => ![...OWN, ...SHARED].includes(one.attributeName()));
  if (stray) command.error(`error: ${stray.long} is not for a list of MCP servers.`);
  await (await import("./import-servers.ts")).importServers(source, options);
  return true;
}
