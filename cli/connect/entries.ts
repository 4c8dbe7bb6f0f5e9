import { CLIENT_FORMATS, KEY } from "../../shared/tooling.ts";
import type { JsonFormat } from "../../shared/tooling.ts";
import type { ServerEntry } from "./client-files.ts";
import type { Server } from "./server.ts";

// Codex waits 10 seconds by default, and the first start builds the Workers.
const START_SECONDS = 120;

/** These clients expand variables in any value, and have no way to escape them. */
function expanded(server: Server, { start, variable, urlKey, typed }: JsonFormat): ServerEntry {
  const plain = (text: string, what: string): string => {
    if (!text.includes(start)) return text;
    throw new Error(`The ${what} has "${start}", which this client would read as a variable.`);
  };
  if (server.process) {
    const { command, args } = server.process;
    return {
      ...(typed && { type: "stdio" }),
      command: plain(command, "path of Node"),
      args: args.map((text) => plain(text, `argument ${text}`)),
    };
  }
  const headers = Object.entries(server.headers).map(([name, value]) => [
    name,
    typeof value === "string"
      ? plain(value, `header ${name}`)
      : (value.prefix ?? "") + variable(value.variable),
  ]);
  return {
    ...(typed && { type: "http" }),
    [urlKey]: plain(server.url, "URL"),
    headers: Object.fromEntries(headers),
  };
}

export function claudeCode(server: Server): ServerEntry {
  const { type, ...entry } = expanded(server, CLIENT_FORMATS["claude-code"]);
  return { type, timeout: server.timeoutMs, ...entry };
}

/** It has no variables and does not see the shell's, so the user fills in the key. */
export function claudeDesktop(server: Server): ServerEntry {
  return { ...server.process, ...(server.headers.authorization && { env: { [KEY]: "" } }) };
}

export function codex(server: Server): ServerEntry {
  const timeout = { tool_timeout_sec: Math.ceil(server.timeoutMs / 1000) };
  if (server.process) return { ...server.process, startup_timeout_sec: START_SECONDS, ...timeout };
  const { authorization, ...others } = server.headers;
  const entry: ServerEntry = { url: server.url, ...timeout };
  if (authorization) entry.bearer_token_env_var = KEY;
  for (const [name, value] of Object.entries(others)) {
    if (typeof value === "string") (entry.http_headers ??= {})[name] = value;
    else (entry.env_http_headers ??= {})[name] = value.variable;
  }
  return entry;
}

export function cursor(server: Server): ServerEntry {
  return { ...(server.process && { type: "stdio" }), ...expanded(server, CLIENT_FORMATS.cursor) };
}

export function gemini(server: Server): ServerEntry {
  const entry = expanded(server, CLIENT_FORMATS.gemini);
  // Its own default is 10 minutes, and also covers the start.
  return { ...entry, ...(server.timeoutMs > 600_000 && { timeout: server.timeoutMs }) };
}

export function vscode(server: Server): ServerEntry {
  return expanded(server, CLIENT_FORMATS.vscode);
}
