import { mkdirSync, statSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { isRecord } from "../../shared/tooling.ts";
import { editFile } from "../project/edit-vars.ts";
import { allowing } from "./allowed.ts";
import type { ServerEntry } from "./client-files.ts";
import { mergeEntry } from "./merge-entry.ts";
import { isUpdateOf } from "./own-entry.ts";
import { isToml, parseClientFile } from "./parse-client-file.ts";
import { patchJsonc } from "./patch-jsonc.ts";
import { patchToml, tomlTables } from "./patch-toml.ts";

export interface Entries {
  path: string;
  /** The top-level key that holds the servers. */
  list: string;
  entries: Record<string, ServerEntry>;
  /** The folder of the project whose Workers they are. */
  root: string;
}

const MAX_BYTES = 4 * 1024 * 1024;

/** The text of a file that has only these servers. */
export function entriesText({ path, list, entries }: Omit<Entries, "root">): string {
  if (isToml(path)) return tomlTables(list, entries);
  return `${JSON.stringify({ [list]: entries }, null, 2)}\n`;
}

function merged(
  text: string,
  { path, list, entries, root }: Entries,
  replace: boolean,
): Record<string, unknown> {
  const settings = parseClientFile(path, text);
  const servers = (settings[list] ??= {});
  if (!isRecord(servers)) throw new Error(`${list} in ${path} must map names to servers.`);
  for (const [name, fresh] of Object.entries(entries)) {
    const old = replace || !Object.hasOwn(servers, name) ? undefined : servers[name];
    if (old !== undefined && !(isRecord(old) && isUpdateOf(old, fresh, name, root))) {
      throw new Error(
        `${path} has another server named ${name}. Rename that one, or add --replace to overwrite it.`,
      );
    }
    servers[name] = old ? mergeEntry(old, fresh) : fresh;
  }
  const allowed = allowing(settings, Object.keys(entries));
  return allowed ? { ...settings, mcp: { ...(settings.mcp as object), allowed } } : settings;
}

export function withEntries(file: string, entries: Entries, replace = false): string {
  const { path, list } = entries;
  const text = file.replace(/^\uFEFF/, "");
  const settings = merged(text, entries, replace);
  const next = isToml(path)
    ? patchToml(text, list, settings[list] as Entries["entries"])
    : patchJsonc(text, settings);
  if (isDeepStrictEqual(structuredClone(parseClientFile(path, next)), structuredClone(settings)))
    return file.slice(0, file.length - text.length) + next;
  throw new Error(`${path} cannot be edited safely. Does it have a key twice? Merge by hand.`);
}

/** Merges servers into a client's file, whole or not at all. */
export function writeEntries(entries: Entries, replace?: boolean): void {
  const { path } = entries;
  const found = statSync(path, { throwIfNoEntry: false });
  if (found && !found.isFile()) throw new Error(`${path} is not a file.`);
  if (found && found.size > MAX_BYTES) throw new Error(`${path} is over 4 MiB. Merge by hand.`);
  if (found) return editFile(path, (text) => withEntries(text, entries, replace));
  mkdirSync(dirname(path), { recursive: true });
  // The user may add keys to it.
  writeFileSync(path, entriesText(entries), { flag: "wx", mode: 0o600 });
}
