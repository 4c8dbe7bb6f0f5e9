import { delimiter, dirname, join, resolve } from "node:path";
import { addSecret, readSetting } from "../../shared/tooling.ts";
import type { McpOptions, Setting } from "../../shared/tooling.ts";
import { namedSecrets } from "./named-secrets.ts";

export type Stdio = NonNullable<McpOptions["stdio"]>;

export interface Launch {
  command: string;
  args: string[];
  env: Record<string, string>;
  cwd: string;
  /** To keep out of messages. */
  secrets: Set<string>;
}

/** As npm does it, so that a package hoisted to a workspace's root is found too. */
function binFolders(folder: string): string[] {
  const above = dirname(folder) === folder ? [] : binFolders(dirname(folder));
  return [join(folder, "node_modules", ".bin"), ...above];
}

/** Fills in a server's settings, from the environment first and then from `vars`. */
export function resolveLaunch(root: string, stdio: Stdio, vars: Record<string, unknown>): Launch {
  const secrets = new Set<string>();
  const read = (value: string | Setting): string => {
    if (typeof value === "string") return value;
    const found = readSetting(value, { [value.name]: process.env[value.name] || vars[value.name] });
    if (value.kind === "secret")
      for (const one of [found, ...namedSecrets(found)]) addSecret(secrets, one);
    return found;
  };
  const own = Object.entries(stdio.env ?? {}).map(([name, value]) => [name, read(value)]);
  const PATH = [...binFolders(root), process.env.PATH].filter(Boolean).join(delimiter);
  return {
    command: stdio.command,
    args: (stdio.args ?? []).map(read),
    env: { PATH, ...Object.fromEntries(own) },
    cwd: resolve(root, stdio.cwd ?? "."),
    secrets,
  };
}
