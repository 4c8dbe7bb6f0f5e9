import { InvalidArgumentError, type Command } from "commander";
import { projectCommand } from "../arguments.ts";

function addClaim(text: string, claims: Record<string, string> = {}): Record<string, string> {
  const [, name, value] = /^([^=]+)=(.+)$/.exec(text) ?? [];
  if (!name || !value) throw new InvalidArgumentError("Write it as name=value.");
  if (Object.hasOwn(claims, name)) throw new InvalidArgumentError(`"${name}" is given twice.`);
  return { ...claims, [name]: value };
}

function addScope(scope: string, scopes: string[] = []): string[] {
  return [...scopes, scope];
}

function parseId(text: string): string {
  if (/^[0-9a-f]{4,64}$/i.test(text)) return text.toLowerCase();
  throw new InvalidArgumentError("Pass an id that `toolmask key list` shows.");
}

export function addKey(program: Command): void {
  const key = program
    .command("key")
    .description(
      "Keep the callers' API keys, as hashes in the wrangler configuration or in a target",
    )
    .addHelpText("after", "\nExample:\n  toolmask key add support-app order-status --host");

  projectCommand(
    key,
    "add <caller> <worker...>",
    "key add support-app order-status --host",
    "key add acme-bot order-status --claim tenant=acme",
  )
    .description(
      "Make a key and print it, once. With no options, a second key has the rights of the first",
    )
    .option("--host", "let the caller set identity headers, such as the tenant")
    .option("--scope <scope>", "a scope that masks ask for (repeatable)", addScope)
    .option("--claim <name=value>", "a fact bound to the key (repeatable)", addClaim)
    .option("--target <name>", "the keys of this target, in toolmask.toml")
    .action(async (caller, names, options) =>
      (await import("../keys.ts")).add(caller, names, options),
    );

  projectCommand(key, "list [worker...]", "key list")
    .description("Show who holds a key")
    .option("--json", "print JSON")
    .option("--target <name>", "the keys of this target, in toolmask.toml")
    .action(async (names, options) => (await import("../keys.ts")).list(names, options));

  projectCommand(
    key,
    "revoke <caller> [worker...]",
    "key revoke acme-bot",
    "key revoke acme-bot --id 3f9a1c07",
  )
    .description("Remove a caller's keys from the Workers (default: all)")
    .option("--id <id>", "only this key, as `key list` shows it", parseId)
    .option("--target <name>", "the keys of this target, in toolmask.toml")
    .action(async (caller, names, options) =>
      (await import("../keys.ts")).revoke(caller, names, options),
    );
}
