import { InvalidArgumentError, Option, type Command } from "commander";
import { commaList, projectCommand } from "../arguments.ts";
import { addCurlOptions, importedCurl } from "../import/curl/options.ts";
import { addDatabaseOptions, importedDatabase } from "../import/database/options.ts";
import type { ImportOptions } from "../import/import.ts";
import { addServerOptions, importedServers } from "../import/servers/options.ts";

const repeated = (text: string, before: string[] = []): string[] => [...before, text];

function matching(pattern: RegExp, advice: string): (text: string) => string {
  return (text) => {
    if (pattern.test(text)) return text;
    throw new InvalidArgumentError(advice);
  };
}

function parseBaseUrl(text: string): string {
  if (/^https?:\/\/[^/\s@?#]+(\/[^\s?#]*)?$/.test(text) && URL.canParse(text)) return text;
  throw new InvalidArgumentError("Pass an http:// or https:// URL with no password or query.");
}

/** Commander quotes the words that it does not expect, and a connection string may be among them. */
const withoutPasswords = (text: string): string =>
  text.replace(/(:\/\/[^\s:/]*:).*@/g, "$1***@").replace(/(password=).*/gi, "$1***");

async function run(source: string, options: ImportOptions, command: Command): Promise<void> {
  if (await importedCurl(source, command)) return;
  if (await importedDatabase(source, command)) return;
  if (await importedServers(source, command)) return;
  const { name, pick, variant, read, operation, tag } = options;
  if ((name ?? pick ?? variant ?? options.sample) && (operation?.length !== 1 || tag))
    command.error("error: --name, --pick, --sample and --variant need exactly one --operation.");
  if (read && (!operation || tag))
    command.error("error: --read needs each POST named by --operation.");
  if ((options.add ?? options.omit ?? options.fix ?? options.inject) && !operation && !tag)
    command.error("error: --add, --omit, --fix and --inject need --operation or --tag.");
  await (await import("../import/import.ts")).importApi(source, options);
}

export function addImport(program: Command): void {
  const toolName = matching(
    /^(?=.{1,48}$)[a-z][a-z\d]*(_[a-z\d]+)*$/,
    "Use snake_case, up to 48 characters.",
  );
  const apiName = matching(
    /^(?=.{1,40}$)[a-z][a-z\d]*(-[a-z\d]+)*$/,
    "Use lower-case letters, digits and dashes.",
  );
  const operation = new Option(
    "-o, --operation <id>",
    'an operationId, or "GET /path" (repeatable)',
  );
  const command = projectCommand(
    program,
    "import [file-or-url]",
    'import openapi.yaml --search "get issue"',
    "import openapi.yaml --operation issueGetIssue --fix owner=acme --pick title,state,user.login",
    "import openapi.yaml --tag issue --fix owner=acme --fix repo=shop",
    "import --curl 'curl https://api.example.com/orders/7' --name get_order",
    "import .mcp.json --keep github.list_issues,files.read_text_file --write",
    "import postgres://app:password@127.0.0.1/shop --tables orders,customers",
  )
    .description(
      "Draft masks for chosen operations of an OpenAPI description, a curl command, tools of an mcp.json, or tables of a database",
    )
    .addOption(operation.argParser(repeated).conflicts(["list", "search", "json"]))
    .option("-t, --tag <tag>", "every operation with this tag (repeatable)", repeated)
    .option("-s, --search <words>", "offer only the operations with all these words")
    .option("--list", "print the operations, with no picker")
    .option("--json", "print the operations as JSON")
    .option(
      "--add <names>",
      "more arguments for the model, or dotted paths to nested ones, with commas between",
      commaList,
    )
    .option("--omit <names>", "optional arguments that the model may not set", commaList)
    .option("--fix <name=value>", "always send this value (repeatable)", repeated)
    .option(
      "--inject <name[=source]>",
      "take it from header:x-name, claim:name, env:NAME or secret:NAME (repeatable)",
      repeated,
    )
    .option("--pick <fields>", "output fields as dotted paths, with commas between", commaList)
    .option("--variant <number>", "which of a body's forms to send", (text) =>
      Number(matching(/^[1-9]\d{0,3}$/, "Pass the form's number, from 1.")(text)),
    )
    .option("--read", "the POST changes nothing, as with a search")
    .option("--name <tool>", "the tool's name (default: from the operationId)", toolName)
    .option(
      "--api <name>",
      "names the folder, variables and secrets (default: from the title)",
      apiName,
    )
    .option("--worker <name>", "the Worker that serves it (default: <api>)")
    .option("--base-url <url>", "where the API is (default: from the description)", parseBaseUrl)
    .option("--auth <scheme>", "a security scheme's name, bearer, basic or none")
    .option("--print", "print the code, and write nothing")
    .configureOutput({ outputError: (text, write) => write(withoutPasswords(text)) })
    .action(run);
  addCurlOptions(command);
  addServerOptions(command);
  addDatabaseOptions(command, repeated);
}
