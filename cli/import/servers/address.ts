import { basename, relative, sep } from "node:path";
import { unescape } from "node:querystring";
import { bearer, env, secret } from "../../../shared/tooling.ts";
import type { McpOptions, Setting } from "../../../shared/tooling.ts";
import { snake } from "../text.ts";
import type { Program, Remote } from "./entry.ts";
import { looksPlain, looksSecret } from "./secrets.ts";
import type { Text } from "./variables.ts";

type Values = Record<string, string | undefined>;

/** How an upstream is reached, with the values that its code must not hold. */
export interface Address {
  options: Pick<McpOptions, "stdio" | "url" | "auth"> & {
    headers?: Record<string, string | Setting>;
  };
  moved: Record<string, string>;
}

/** Names each value that goes to .dev.vars. `taken` has the names in use, and gains the new ones. */
function mover(server: string, taken: Values, moved: Address["moved"]) {
  const prefix = snake(server).toUpperCase();
  return (role: string, { value, variable }: Text, isSecret: boolean): Setting => {
    const own = snake(role).toUpperCase() || "VALUE";
    // Two servers may each have an API_KEY, and so may the shell, whose value would win.
    const base = variable ?? (own.startsWith(`${prefix}_`) ? own : `${prefix}_${own}`);
    let name = base;
    for (let n = 2; [taken[name], process.env[name]].some((one) => one && one !== value); n++)
      name = `${base}_${n}`;
    taken[name] = moved[name] = value;
    return isSecret ? secret(name) : env(name);
  };
}

/** What an argument is for, as far as its neighbours say. */
function roleOf(value: string, before: string): string {
  const own = /^-*([\w-]+)(=|: )/.exec(value)?.[1];
  if (own && looksPlain("", own) && !value.endsWith("=")) return own;
  if (/^--[\w-]+$/.test(before)) return before;
  return value.includes("://") ? "url" : basename(value) === value ? "argument" : "path";
}

export function addressOf(
  server: string,
  way: Program | Remote,
  root: string,
  taken: Values,
): Address {
  const moved: Address["moved"] = {};
  const move = mover(server, taken, moved);
  const setting = (name: string, text: Text, role = name): string | Setting => {
    if (text.value === "") return "";
    const isSecret = text.secret === true || looksSecret(name, text.value);
    return isSecret || text.filled || !looksPlain(name, text.value)
      ? move(role, text, isSecret)
      : text.value;
  };
  const table = (texts: Record<string, Text>): Record<string, string | Setting> | undefined => {
    const entries = Object.entries(texts).map(([name, text]) => [name, setting(name, text)]);
    return entries.length > 0 ? Object.fromEntries(entries) : undefined;
  };

  if ("command" in way) {
    const args = way.args.map((text, at) => {
      const before = way.args[at - 1]?.value ?? "";
      const isValue = /^-[\w-]+$/.test(before) && !/^--[a-z]+(-[a-z]+)*$/.test(text.value);
      return setting(isValue ? before : "", text, roleOf(text.value, before));
    });
    const stdio = {
      command: way.command,
      args: args.length > 0 ? args : undefined,
      env: table(way.env),
      cwd: relative(root, way.cwd).replaceAll(sep, "/") || undefined,
    };
    return { options: { stdio }, moved };
  }

  const parsed = URL.parse(way.url.value.trim());
  if (!parsed || !/^https?:$/.test(parsed.protocol))
    throw new Error("Its url must start with http:// or https://.");
  const headers = Object.fromEntries(
    Object.entries(way.headers).map(([name, text]) => [name.toLowerCase(), text]),
  );
  let address = way.url;
  if (parsed.username || parsed.password) {
    const pair = unescape(`${parsed.username}:${parsed.password}`);
    headers.authorization ??= { value: `Basic ${Buffer.from(pair).toString("base64")}` };
    parsed.username = parsed.password = "";
    address = { ...address, value: parsed.href, variable: undefined };
  }
  const [, token] = /^Bearer\s+(\S.*)$/i.exec(headers.authorization?.value ?? "") ?? [];
  const auth = token
    ? bearer(move("token", { ...headers.authorization, value: token }, true))
    : undefined;
  if (auth) delete headers.authorization;
  return { options: { url: setting("url", address), auth, headers: table(headers) }, moved };
}
