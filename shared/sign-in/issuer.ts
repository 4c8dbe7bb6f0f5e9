import { env as variable, readSetting } from "../mask/setting.ts";
import type { Env } from "../mask/setting.ts";
import { secureUrl } from "../oauth/config.ts";
import { isLoopback } from "../server/origin.ts";
import { MaskError } from "../util/errors.ts";

export const URL_VARIABLE = "SIGN_IN_URL";

/** The sign-in Worker's own URL, for a request that came to `url`, there or at another Worker. */
export function issuerFor(url: string, env: Env): string {
  // The local runtime serves every Worker under its name, on a port that may change.
  if (isLoopback(url)) return `${new URL(url).origin}/sign-in`;
  const { origin, href } = secureUrl(readSetting(variable(URL_VARIABLE), env), URL_VARIABLE);
  if (href === `${origin}/`) return origin;
  throw new MaskError("config", { detail: `${URL_VARIABLE} must have no path: write ${origin}.` });
}
