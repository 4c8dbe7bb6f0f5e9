import { InvalidArgumentError, Option, type Command } from "commander";

export interface ProjectOptions {
  config?: string;
}

/** A subcommand that works on a project, with examples under its help. */
export function projectCommand(parent: Command, usage: string, ...examples: string[]): Command {
  return parent
    .command(usage)
    .option("-c, --config <file>", "the wrangler.toml or .jsonc (default: the nearest one)")
    .addHelpText("after", `\nExample:\n${examples.map((line) => `  toolmask ${line}`).join("\n")}`);
}

export function agentOption(): Option {
  return new Option("--agent <name>", "of a gateway: the agent whose toolset to use");
}

/** The gateway's own URL, from that of its workbench, an agent or the usual /mcp. */
export function gatewayBase(url: URL | string): string {
  const { origin, pathname } = new URL(url);
  return origin + pathname.replace(/(\/agents\/[^/]+\/mcp|\/mcp|\/registry)?\/?$/, "");
}

/** A Worker's MCP URL, or that of one of its agents. */
export function mcpUrl(worker: URL | string, agent?: string): URL {
  if (agent === undefined) return new URL(worker);
  return new URL(`${gatewayBase(worker)}/agents/${encodeURIComponent(agent)}/mcp`);
}

export function headerOption(flags = "-H, --header", what = "a request header"): Option {
  return new Option(`${flags} <header>`, `${what}, as 'name: value' (repeatable)`).argParser(
    (text: string, previous: Headers | undefined) => {
      const headers = new Headers(previous);
      const [, name = "", value = ""] = /^([^:]*):(.*)$/.exec(text) ?? [];
      try {
        headers.append(name.trim(), value);
      } catch {
        throw new InvalidArgumentError("Write it as 'name: value', in Latin-1 characters.");
      }
      return headers;
    },
  );
}

/** Collects the values of an option that may be repeated, and may have commas between them. */
export function commaList(text: string, before: string[] = []): string[] {
  return [...before, ...text.split(",").flatMap((name) => name.trim() || [])];
}

export function parsePort(text: string): number {
  if (/^\d+$/.test(text) && Number(text) <= 65535) return Number(text);
  throw new InvalidArgumentError("Pass a number from 0 to 65535.");
}

export function parseInput(text: string): Record<string, unknown> {
  const advice = `Pass one JSON object in single quotes, such as '{"symbol":"AAPL"}'.`;
  let input: unknown;
  try {
    input = JSON.parse(text, keepDigits);
  } catch (error) {
    throw new InvalidArgumentError(`${(error as Error).message}. ${advice}`);
  }
  if (typeof input !== "object" || input === null || Array.isArray(input)) {
    throw new InvalidArgumentError(advice);
  }
  return input as Record<string, unknown>;
}

/** Rounding a long id would make the call about another record. */
export function keepDigits(key: string, value: unknown): unknown {
  if (Number.isInteger(value) && !Number.isSafeInteger(value)) {
    throw new Error(`"${key}" has too many digits for a JSON number, so write it as a string`);
  }
  return value;
}

export function parseUrl(text: string): URL {
  const url = URL.parse(text);
  const loopback = url && ["127.0.0.1", "localhost", "[::1]"].includes(url.hostname);
  if (!url || !(url.protocol === "https:" || (url.protocol === "http:" && loopback))) {
    throw new InvalidArgumentError("Pass an https:// URL. Plain http would expose the key.");
  }
  if (url.pathname === "/") url.pathname = "/mcp";
  return url;
}
