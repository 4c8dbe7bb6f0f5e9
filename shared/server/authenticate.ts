import type { Caller, Env } from "../mask/call.ts";
import { keyRing, KEYS_VARIABLE } from "../policy/keys.ts";
import type { KeyRing } from "../policy/keys.ts";
import { audit } from "./audit.ts";
import { refusal } from "./refusal.ts";
import type { Site } from "./site.ts";

const ANYONE: Caller = { id: "public", scopes: [], claims: {}, host: false, anonymous: true };

type Authenticate = (authorization: string | null, env: Env) => Promise<Caller | Response>;

export function authenticator(site: Site): Authenticate {
  let ring: KeyRing | undefined;
  let variable: unknown;

  const deny = (message: string, challenge = "Bearer"): Response => {
    audit(site, { event: "denied", outcome: "unauthenticated", detail: message });
    return refusal(401, message, { "www-authenticate": challenge });
  };

  return async (authorization, env) => {
    if (site.auth === "public" && authorization === null) return ANYONE;
    try {
      if (!ring || variable !== env[KEYS_VARIABLE]) ring = keyRing(env[KEYS_VARIABLE]);
      variable = env[KEYS_VARIABLE];
    } catch (error) {
      audit(site, { event: "denied", outcome: "config", detail: (error as Error).message });
      return refusal(500, `${KEYS_VARIABLE} is not valid. The Worker's log has the cause.`);
    }
    if (ring.size === 0) {
      if (site.auth === "public") return ANYONE;
      return deny("This Worker has no API keys, so it refuses everyone. Run: toolmask key add");
    }
    const key = /^Bearer +(\S+)$/i.exec(authorization ?? "")?.[1];
    if (!key) return deny("Send the header Authorization: Bearer <key>.");
    return (await ring.find(key)) ?? deny("The key is not valid.", 'Bearer error="invalid_token"');
  };
}
