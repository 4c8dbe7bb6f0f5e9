import type { Env } from "../mask/setting.ts";
import type { Caller, CallSource } from "../mask/types.ts";
import { keyRing, KEYS_VARIABLE } from "../policy/keys.ts";
import type { KeyRing } from "../policy/keys.ts";
import { toMaskError } from "../util/errors.ts";
import type { ServerConfig } from "./config.ts";
import { deny } from "./refusal.ts";

type Verdict = Caller | Response;
type WaitUntil = CallSource["waitUntil"];

export function authenticator(
  config: ServerConfig,
): (
  request: Request,
  env: Env,
  waitUntil: WaitUntil,
  headers: Headers,
) => Verdict | Promise<Verdict> {
  const { oauth } = config;
  const anyone: Caller = {
    id: "(anonymous)",
    scopes: [],
    claims: {},
    host: false,
    anonymous: true,
    stepsUp: Boolean(oauth),
  };
  let ring: KeyRing | undefined;
  let variable: unknown;

  const verify = async (
    key: string,
    keys: KeyRing,
    request: Request,
    env: Env,
    waitUntil: WaitUntil,
  ): Promise<Verdict> => {
    try {
      const found =
        (await keys.find(key)) ??
        (await oauth?.verify(key, { config, request, env })) ??
        "The key is not valid.";
      if (typeof found !== "string") return found;
      return deny(
        config,
        { request, env, waitUntil },
        401,
        found,
        { outcome: "unauthenticated" },
        { error: "invalid_token" },
      );
    } catch (error) {
      const { kind: outcome, facts } = toMaskError(error);
      return deny(
        config,
        { request, env, waitUntil },
        503,
        "The token cannot be checked now. The Worker's log has the cause.",
        { outcome, detail: facts.detail },
      );
    }
  };

  return (request, env, waitUntil, headers) => {
    const authorization = headers.get("authorization");
    if (config.auth === "public" && authorization === null) return anyone;
    try {
      if (!ring || variable !== env[KEYS_VARIABLE]) ring = keyRing(env[KEYS_VARIABLE]);
      variable = env[KEYS_VARIABLE];
    } catch (error) {
      const message = `${KEYS_VARIABLE} is not valid. The Worker's log has the cause.`;
      return deny(config, { request, env, waitUntil }, 500, message, {
        outcome: "config",
        detail: (error as Error).message,
      });
    }
    const closed = ring.size === 0 && !oauth;
    if (closed && config.auth === "public") return anyone;
    const key = /^Bearer +(\S+)$/i.exec(authorization ?? "")?.[1];
    if (key && !closed)
      return (
        ring.known(key) ??
        oauth?.known?.(key, { config, request, env }) ??
        verify(key, ring, request, env, waitUntil)
      );
    const message = closed
      ? "This Worker has no API keys, so it refuses everyone. Run: toolmask key add"
      : "Send the header Authorization: Bearer <key>.";
    return deny(
      config,
      { request, env, waitUntil },
      401,
      message,
      { outcome: "unauthenticated" },
      { scope: config.signInScopes },
    );
  };
}
