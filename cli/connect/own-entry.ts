import { existsSync } from "node:fs";
import { dirname, isAbsolute } from "node:path";
import type { ServerEntry } from "./client-files.ts";
import { KEY } from "./server.ts";

/** Whether an entry leads to some toolmask Worker, as `connect` and `import` write them. */
export function isOwn(entry: unknown): boolean {
  const text = JSON.stringify(entry);
  return text.includes(KEY) || /toolmask(\.js)?","stdio"/.test(text);
}

function argumentAfter({ args }: ServerEntry, ...words: string[]): string | undefined {
  const at = Array.isArray(args) ? args.findIndex((one) => words.includes(one)) : -1;
  return at < 0 ? undefined : String(args![at + 1]);
}

const urlOf = ({ url, httpUrl }: ServerEntry): URL | null => URL.parse(String(url ?? httpUrl));

function isUnderDev(entry: ServerEntry, name: string): boolean {
  const url = urlOf(entry);
  return url?.hostname === "127.0.0.1" && url.pathname.endsWith(`/${name}/mcp`);
}

/** Whether an entry leads to the local Worker of this name in the project at `root`. */
export function leadsTo(entry: ServerEntry, worker: string, root: string): boolean {
  if (!entry.command) return isUnderDev(entry, worker);
  if (argumentAfter(entry, "stdio") !== worker || argumentAfter(entry, "--url")) return false;
  const config = argumentAfter(entry, "--config", "-c");
  return config === undefined || !isAbsolute(config) || dirname(config) === root;
}

/** Whether `fresh` is an update of `old`, and not another server or project's entry of the same name. */
export function isUpdateOf(
  old: ServerEntry,
  fresh: ServerEntry,
  name: string,
  root: string,
): boolean {
  const config = argumentAfter(old, "--config", "-c");
  // A project that has moved is no longer there.
  if (config && isAbsolute(config) && dirname(config) !== root && existsSync(config)) return false;
  const url = urlOf(old);
  return isOwn(old) || isUnderDev(old, name) || (url !== null && url.href === urlOf(fresh)?.href);
}
