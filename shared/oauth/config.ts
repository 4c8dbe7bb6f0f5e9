import { readSetting } from "../mask/setting.ts";
import type { Env, Setting } from "../mask/setting.ts";
import { MaskError } from "../util/errors.ts";

export type Text = string | Setting;

/** For one request to an authorization server or a vault. */
export const TIMEOUT_MS = 5000;

export function readConfig(text: Text | undefined, env: Env): string {
  return typeof text === "object" ? readSetting(text, env) : (text ?? "");
}

export function settingsOf(...texts: (Text | undefined)[]): Setting[] {
  return texts.filter((text) => typeof text === "object");
}

/** Keys and tokens cross plain HTTP only within one machine. */
export function isSecureUrl(text: string): boolean {
  const url = URL.parse(text);
  if (!url || url.username || url.password) return false;
  const local = url.protocol === "http:" && /^(localhost|127\.0\.0\.1|\[::1\])$/.test(url.hostname);
  return local || url.protocol === "https:";
}

export function secureUrl(text: string, what: string): URL {
  if (isSecureUrl(text)) return new URL(text);
  throw new MaskError("config", {
    detail: `${what} must be an https:// URL with no password, or http:// on localhost.`,
  });
}
