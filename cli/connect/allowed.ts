import { settingAt } from "../project/edit-config.ts";

export const ALLOWED = ["mcp", "allowed"];

/** The only servers that Gemini CLI starts, if its settings limit them. An empty list is no limit. */
export function allowedIn(settings: unknown): unknown[] | undefined {
  const allowed = settingAt(settings, ALLOWED);
  return Array.isArray(allowed) && allowed.length > 0 ? allowed : undefined;
}

/** That list, with these names in it. */
export function allowing(settings: unknown, names: string[]): unknown[] | undefined {
  const allowed = allowedIn(settings);
  return allowed && [...allowed, ...names.filter((name) => !allowed.includes(name))];
}
