import { readFileSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, relative, resolve } from "node:path";
import { isRecord } from "../../../shared/tooling.ts";
import { allowedIn } from "../../connect/allowed.ts";
import type { CLIENT_FILES } from "../../connect/client-files.ts";
import { isToml, parseClientFile } from "../../connect/parse-client-file.ts";
import { settingAt } from "../../project/edit-config.ts";
import { readTextFile } from "../../read-text-file.ts";

export type ClientName = keyof typeof CLIENT_FILES;

/** One server, as a client's file has it. */
export interface Listed {
  name: string;
  /** The keys under which its list stands. */
  list: string[];
  entry: unknown;
  disabled: boolean;
}

export interface ServerList {
  path: string;
  client: ClientName;
  /** Where the client runs the servers, and so where their relative paths start. */
  folder: string;
  servers: Listed[];
  /** VS Code's questions, which `${input:id}` refers to. */
  inputs: Record<string, unknown>[];
  /** Other folders for which the file has servers. */
  elsewhere: string[];
}

const MAX_BYTES = 32 * 1024 * 1024;
const MAX_SERVERS = 200;
const LISTS = [["mcpServers"], ["mcp_servers"], ["servers"], ["mcp", "servers"]];
const FOLDERS: Record<string, ClientName> = {
  ".cursor": "cursor",
  ".gemini": "gemini",
  ".vscode": "vscode",
  ".codex": "codex",
};

/** Told by its text, so that a broken list is not quoted, keys and all, as a broken description. */
export function isServerList(path: string): boolean {
  const found = statSync(path, { throwIfNoEntry: false });
  if (!found?.isFile() || found.size > MAX_BYTES) return false;
  // Without its zero bytes, UTF-16 is known too, and then refused by name.
  const text = readFileSync(path, "latin1").replaceAll("\0", "");
  if (/\b(openapi|swagger)["']?\s*:\s*["']?\d/.test(text)) return false;
  return (
    /mcp.*\.jsonc?$|\.toml$/i.test(basename(path)) ||
    /mcp_?servers|"servers"\s*:\s*\{|"command"\s*:/i.test(text)
  );
}

function clientOf(path: string, text: string, settings: object): ClientName {
  const name = basename(path).toLowerCase();
  if (isToml(path)) return "codex";
  if (name.startsWith("claude_desktop_config")) return "claude-desktop";
  if (/^\.(mcp|claude)\.json$/.test(name)) return "claude-code";
  const known = FOLDERS[basename(dirname(path)).toLowerCase()];
  if (known) return known;
  if (settingAt(settings, ["servers"]) ?? settingAt(settings, ["mcp", "servers"])) return "vscode";
  if (name === "settings.json" || text.includes('"httpUrl"')) return "gemini";
  return text.includes("${env:") ? "cursor" : "claude-code";
}

/** A project's file belongs to its folder. One of the user's own serves whichever folder is open. */
function folderOf(path: string): string {
  const inside = Object.hasOwn(FOLDERS, basename(dirname(path)).toLowerCase());
  const folder = inside ? dirname(dirname(path)) : dirname(path);
  const isProjects = inside || /^\.?mcp\.json$/i.test(basename(path));
  return isProjects && folder !== homedir() && basename(folder) !== "User" ? folder : process.cwd();
}

const listAt = (settings: unknown, ...keys: string[]): unknown[] | undefined => {
  const found = settingAt(settings, keys);
  return Array.isArray(found) ? found : undefined;
};

const entriesAt = (settings: unknown, keys: string[]): [string, unknown][] => {
  const found = settingAt(settings, keys);
  return isRecord(found) ? Object.entries(found) : [];
};

/** Reads the servers that a client would use in `project`, or else in the file's own folder. */
export function readServerList(
  source: string,
  options: { client?: ClientName; project?: string } = {},
): ServerList {
  const path = resolve(source);
  if (statSync(path).size > MAX_BYTES) throw new Error(`${path} is over 32 MiB.`);
  const text = readTextFile(path);
  const settings = parseClientFile(path, text);
  const folder = options.project === undefined ? folderOf(path) : resolve(options.project);
  // Claude Code keeps each project's own list in the user's file, under the project's path.
  const projects = entriesAt(settings, ["projects"]).map(([key]) => key);
  const own = projects
    .filter((key) => !/^\.\.|^\w:/.test(relative(key, folder)))
    .toSorted((a, b) => b.length - a.length)[0];
  const lists = [...LISTS, ...(own ? [["projects", own, "mcpServers"]] : [])];
  const isBare = Object.values(settings).every((one) => isRecord(one) && (one.command ?? one.url));
  const off = [
    ...(listAt(settings, "projects", own ?? "", "disabledMcpServers") ?? []),
    ...(listAt(settings, "mcp", "excluded") ?? []),
  ];
  const allowed = allowedIn(settings);

  const servers = new Map<string, Listed>();
  for (const list of isBare ? [[]] : lists) {
    for (const [name, entry] of entriesAt(settings, list)) {
      const disabled =
        settingAt(entry, ["disabled"]) === true ||
        settingAt(entry, ["enabled"]) === false ||
        off.includes(name) ||
        allowed?.includes(name) === false;
      servers.set(name, { name, list, entry, disabled });
    }
  }
  if (servers.size > MAX_SERVERS) throw new Error(`${path} has over ${MAX_SERVERS} servers.`);
  const inputs = listAt(settings, "inputs") ?? listAt(settings, "mcp", "inputs") ?? [];
  return {
    path,
    client: options.client ?? clientOf(path, text, settings),
    folder,
    servers: [...servers.values()],
    inputs: inputs.filter(isRecord),
    elsewhere: projects.filter(
      (key) => key !== own && entriesAt(settings, ["projects", key, "mcpServers"]).length > 0,
    ),
  };
}
