import type { Command } from "commander";
import { commaList } from "../../arguments.ts";

export interface DatabaseOptions {
  config?: string;
  name?: string;
  worker?: string;
  tables?: string[];
  tenant?: string;
  shared?: string[];
  key?: string[];
  add?: string[];
  list?: boolean;
  print?: boolean;
}

const OWN = ["tables", "tenant", "shared", "key"];
const COMMON = ["config", "name", "worker", "add", "list", "print"];
// Other databases and forms count too, so that a password is refused without being printed.
const DATABASE =
  /^[\s"']*(\w+=|psql\s|d1:|jdbc:|postgres(ql)?:|(?!https?:|file:)[a-z][\w+.-]+:\/\/)/i;

type Parser = (text: string, before?: string[]) => string[];

export function addDatabaseOptions(command: Command, repeated: Parser): void {
  command
    .optionsGroup("For postgres://user:password@host/database, or d1:<binding>:")
    .option(
      "--tables <names>",
      "the tables and views, with commas between. * is a wildcard",
      commaList,
    )
    .option("--tenant <column>", "the column that says whose a row is, or none")
    .option("--shared <names>", "tables with no tenant, which every tenant may read", commaList)
    .option("--key <table=columns>", "the columns that identify a row (repeatable)", repeated)
    .optionsGroup("Options:");
}

/** Imports `source` if it is a database, and says whether it was. */
export async function importedDatabase(
  source: string | undefined,
  command: Command,
): Promise<boolean> {
  const isDatabase = DATABASE.test(source ?? "");
  const stray = command.options
    .filter((one) => command.getOptionValueSource(one.attributeName()) === "cli")
    .filter((one) => !COMMON.includes(one.attributeName()))
    .find((one) => OWN.includes(one.attributeName()) !== isDatabase);
  if (stray) {
    const which = isDatabase ? "not for a database" : "only for postgres://... or d1:<binding>";
    command.error(`error: ${stray.long} is ${which}.`);
  }
  if (isDatabase)
    await (await import("./import-database.ts")).importDatabase(source!, command.opts());
  return isDatabase;
}
