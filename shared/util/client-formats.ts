// What `toolmask connect` and the workbench both need to write a client's configuration.

/** The environment variable from which a client reads its key. */
export const KEY = "TOOLMASK_KEY";

export interface ClientFormat {
  /** From the project's folder. */
  file: string;
  /** The top-level key whose value maps each server's name to its settings. */
  list: string;
}

/** A client whose file is JSON, with variables in its text. */
export interface JsonFormat extends ClientFormat {
  urlKey: string;
  /** It needs `type` beside a URL. */
  typed?: boolean;
  /** What starts a variable. */
  start: string;
  variable: (name: string) => string;
}

// With no default, an unset variable would be sent as its own name. A Worker ignores an empty header.
const withDefault = (name: string): string => (name === KEY ? `\${${KEY}}` : `\${${name}:-}`);
const SHELL = { list: "mcpServers", urlKey: "url", start: "${", variable: withDefault };
const EDITOR = { ...SHELL, variable: (name: string): string => `\${env:${name}}` };

export const CLIENT_FORMATS = {
  "claude-code": { ...SHELL, file: ".mcp.json", typed: true },
  codex: { file: ".codex/config.toml", list: "mcp_servers" },
  cursor: { ...EDITOR, file: ".cursor/mcp.json" },
  gemini: { ...SHELL, file: ".gemini/settings.json", urlKey: "httpUrl", start: "$" },
  vscode: { ...EDITOR, file: ".vscode/mcp.json", list: "servers", typed: true },
} satisfies Record<string, ClientFormat | JsonFormat>;
