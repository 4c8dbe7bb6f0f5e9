import type { Caller, CallSource, Env } from "../mask/call.ts";
import { toMaskError } from "../mask/errors.ts";
import { keyRing, KEYS_VARIABLE } from "../policy/keys.ts";
import type { KeyRing } from "../policy/keys.ts";
import { deny } from "./refusal.ts";
import type { Site } from "./site.ts";

type Verdict = Caller | Response;
type WaitUntil = CallSource["waitUntil"];

export function authenticator(
  site: Site,
): (
  request: Request,
  env: Env,
  waitUntil: WaitUntil,
  headers: Headers,
) => Verdict | Promise<Verdict> {
  const { oauth } = site;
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
        (await oauth?.verify(key, request, env)) ??
        "The key is not valid.";
      if (typeof found !== "string") return found;
      return deny(
        site,
        { request, env, waitUntil },
        401,
        found,
        { outcome: "unauthenticated" },
        { error: "invalid_token" },
      );
    } catch (error) {
      const { kind: outcome, facts } = toMaskError(error);
      return deny(
        site,
        { request, env, waitUntil },
        503,
        "The token cannot be checked now. The Worker's log has the cause.",
        { outcome, detail: facts.detail },
      );
    }
  };

  return (request, env, waitUntil, headers) => {
    const authorization = headers.get("authorization");
    if (site.auth === "public" && authorization === null) return anyone;
    try {
      if (!ring || variable !== env[KEYS_VARIABLE]) ring = keyRing(env[KEYS_VARIABLE]);
      variable = env[KEYS_VARIABLE];
    } catch (error) {
      const message = `${KEYS_VARIABLE} is not valid. The Worker's log has the cause.`;
      return deny(site, { request, env, waitUntil }, 500, message, {
        outcome: "config",
        detail: (error as Error).message,
      });
    }
    const closed = ring.size === 0 && !oauth;
    if (closed && site.auth === "public") return anyone;
    const key = /^Bearer +(\S+)$/i.exec(authorization ?? "")?.[1];
    if (key && !closed) return ring.known(key) ?? verify(key, ring, request, env, waitUntil);
    const message = closed
      ? "This Worker has no API keys, so it refuses everyone. Run: toolmask key add"
      : "Send the header Authorization: Bearer <key>.";
    return deny(
      site,
      { request, env, waitUntil },
      401,
      message,
      { outcome: "unauthenticated" },
      { scope: site.signInScopes },
    );
  };
}
