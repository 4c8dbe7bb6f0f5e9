import type { Command } from "commander";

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

/** Other databases count too, so that their URL is refused without being printed. */
export const isDatabase = (source: string): boolean =>
  /^\s*(d1:|(jdbc:)?(postgres(ql)?|mysql|mariadb|mssql|sqlserver|mongodb|rediss?)(\+\w+)?:)/i.test(source);

type Parser = (text: string, before?: string[]) => string[];

export function addDatabaseOptions(command: Command, listed: Parser, repeated: Parser): void {
  command
    .optionsGroup("For postgres://user:password@host/database, or d1:<binding>:")
    .option("--tables <names>", "the tables and views, with commas between. * is a wildcard", listed)
    .option("--tenant <column>", "the column that says whose a row is, or none")
    .option("--shared <names>", "tables with no tenant, which every tenant may read", listed)
    .option("--key <table=columns>", "the columns that identify a row (repeatable)", repeated);
}
