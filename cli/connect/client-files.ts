import { homedir } from "node:os";
import { join, relative } from "node:path";
import { CLIENT_FORMATS } from "../../shared/tooling.ts";
import type { ClientFormat } from "../../shared/tooling.ts";

/** Where a client keeps its MCP servers. */
export interface ClientFile {
  /** The file for the project in `root`. */
  path: (root: string) => string;
  /** The top-level key whose value maps each server's name to its settings. */
  list: string;
}

function applicationData(): string {
  const { APPDATA, XDG_CONFIG_HOME } = process.env;
  if (process.platform === "darwin") return join(homedir(), "Library", "Application Support");
  if (process.platform === "win32") return APPDATA || join(homedir(), "AppData", "Roaming");
  return XDG_CONFIG_HOME || join(homedir(), ".config");
}

function inProject({ file, list }: ClientFormat): ClientFile {
  return { path: (root) => join(root, file), list };
}

export const CLIENT_FILES = {
  "claude-code": inProject(CLIENT_FORMATS["claude-code"]),
  "claude-desktop": {
    path: () => join(applicationData(), "Claude", "claude_desktop_config.json"),
    list: "mcpServers",
  },
  codex: inProject(CLIENT_FORMATS.codex),
  cursor: inProject(CLIENT_FORMATS.cursor),
  gemini: inProject(CLIENT_FORMATS.gemini),
  vscode: inProject(CLIENT_FORMATS.vscode),
} satisfies Record<string, ClientFile>;

/** A client's file, from the current folder if it is in there. */
export function shownPath(path: string): string {
  const near = relative(".", path);
  return near.startsWith("..") ? path : near;
}

/** A server's settings. Each client has further ones of its own, such as a timeout. */
export interface ServerEntry {
  [setting: string]: unknown;
  /** "stdio", "http" or "sse". Claude Code and VS Code need it with a URL. */
  type?: string;
  command?: string;
  args?: string[];
  env?: Record<string, string>;
  url?: string;
  /** Gemini CLI's name for the URL of a streamable HTTP server. */
  httpUrl?: string;
  headers?: Record<string, string>;
  /** Codex expands no variables in text, so it has these three in place of `headers`. */
  http_headers?: Record<string, string>;
  env_http_headers?: Record<string, string>;
  bearer_token_env_var?: string;
}
