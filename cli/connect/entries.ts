import type { ServerEntry } from "./client-files.ts";
import { KEY } from "./server.ts";
import type { Server } from "./server.ts";

// Codex waits 10 seconds by default, and the first start builds the Workers.
const START_SECONDS = 120;

/** How a client writes a variable: what starts one, and one by its name. */
interface Variables {
  start: string;
  write: (name: string) => string;
}

// With no default, an unset variable would be sent as its own name. A Worker ignores an empty header.
const withDefault = (name: string): string => (name === KEY ? `\${${KEY}}` : `\${${name}:-}`);
const EDITOR: Variables = { start: "${", write: (name) => `\${env:${name}}` };

/** These clients expand variables in any value, and have no way to escape them. */
function expanded(server: Server, { start, write }: Variables, urlKey = "url"): ServerEntry {
  const plain = (text: string, what: string): string => {
    if (!text.includes(start)) return text;
    throw new Error(`The ${what} has "${start}", which this client would read as a variable.`);
  };
  if (server.process) {
    const { command, args } = server.process;
    return {
      command: plain(command, "path of Node"),
      args: args.map((text) => plain(text, `argument ${text}`)),
    };
  }
  const headers = Object.entries(server.headers).map(([name, value]) => [
    name,
    typeof value === "string"
      ? plain(value, `header ${name}`)
      : (value.prefix ?? "") + write(value.variable),
  ]);
  return { [urlKey]: plain(server.url, "URL"), headers: Object.fromEntries(headers) };
}

const typeOf = (server: Server): string => (server.process ? "stdio" : "http");

export function claudeCode(server: Server): ServerEntry {
  const entry = expanded(server, { start: "${", write: withDefault });
  return { type: typeOf(server), timeout: server.timeoutMs, ...entry };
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
  return { ...(server.process && { type: "stdio" }), ...expanded(server, EDITOR) };
}

export function gemini(server: Server): ServerEntry {
  const entry = expanded(server, { start: "$", write: withDefault }, "httpUrl");
  // Its own default is 10 minutes, and also covers the start.
  return { ...entry, ...(server.timeoutMs > 600_000 && { timeout: server.timeoutMs }) };
}

export function vscode(server: Server): ServerEntry {
  return { type: typeOf(server), ...expanded(server, EDITOR) };
}
