import type { JWTPayload } from "jose";
import type { Caller } from "../mask/types.ts";
import { HOST_SCOPE, TOKEN_CALLER } from "../policy/keys.ts";

/** Kept beside the caller, so that nothing which prints or stores a caller holds its token. */
export const callerTokens = /* @__PURE__ */ new WeakMap<Caller, string>();

// These describe a host's own token, and say nothing of the people that it acts for.
const OWN_CLAIMS = /^(iss|sub|aud|exp|nbf|iat|jti|client_id|azp|cid|appid|scope|scp)$/;

function scopesOf({ scope, scp }: JWTPayload): string[] {
  const lists = [scope ?? scp].flat().filter((list) => typeof list === "string");
  return lists.flatMap((list) => list.split(" ")).filter(Boolean);
}

/** The caller that verified claims stand for. `trusted` lists the clients of each `toolmask:` scope. */
export function tokenCaller(
  payload: JWTPayload,
  trusted: ReadonlyMap<string, readonly string[]>,
): Caller | string {
  const { iss, sub } = payload;
  if (typeof sub !== "string" || !sub) return 'The token has no "sub" claim.';
  if (payload.cnf) return "The token is bound to a key (DPoP or mTLS). Send a bearer token.";
  const named = payload.client_id ?? payload.azp ?? payload.cid ?? payload.appid;
  const client = typeof named === "string" ? named : "";
  // Many servers grant any scope that a self-registered client asks for.
  const scopes = scopesOf(payload).filter(
    (scope) => !scope.startsWith("toolmask:") || trusted.get(scope)?.includes(client),
  );
  const host = scopes.includes(HOST_SCOPE);
  const claims = Object.entries(payload).filter(([name, value]) => {
    // A client's own token has the client's id as `sub`, which could match that of a user.
    if (value === null || (name === "sub" && sub === client)) return false;
    return !host || !OWN_CLAIMS.test(name);
  });
  return {
    id: TOKEN_CALLER + JSON.stringify([iss, client, sub]),
    scopes,
    claims: Object.fromEntries(claims),
    host,
    stepsUp: true,
  };
}
