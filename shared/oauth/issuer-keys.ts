import { createLocalJWKSet, createRemoteJWKSet, errors } from "jose";
import type { JSONWebKeySet, JWTVerifyGetKey } from "jose";
import { allowInsecureRequests, discoveryRequest, processDiscoveryResponse } from "oauth4webapi";
import { USER_AGENT } from "../upstreams/connection.ts";
import { MaskError } from "../util/errors.ts";
import { secureUrl, TIMEOUT_MS } from "./config.ts";

export const KEYS_MAX_AGE_MS = 600_000;
const headers = { "user-agent": USER_AGENT };

async function discover(issuer: string): Promise<string> {
  const url = secureUrl(issuer, "The OAuth issuer");
  const options = { signal: AbortSignal.timeout(TIMEOUT_MS), [allowInsecureRequests]: true };
  const problems: string[] = [];
  for (const algorithm of ["oauth2", "oidc"] as const) {
    try {
      const response = await discoveryRequest(url, { ...options, headers, algorithm });
      const { jwks_uri } = await processDiscoveryResponse(url, response);
      if (jwks_uri) return jwks_uri;
      problems.push(`${algorithm}: no jwks_uri`);
    } catch (error) {
      problems.push(`${algorithm}: ${String(error)}`);
    }
  }
  throw new Error(`discovery failed (${problems.join("; ")})`);
}

/** Finds a token's key. A failure that is not the token's fault is a `MaskError`. */
export function issuerKeys(issuer: string, jwks: string, cooldownMs: number): JWTVerifyGetKey {
  let keys: JWTVerifyGetKey | undefined;
  return async (header, token) => {
    try {
      if (jwks.startsWith("{")) keys ??= createLocalJWKSet(JSON.parse(jwks) as JSONWebKeySet);
      // In workerd jose shares no pending fetch between requests.
      keys ??= createRemoteJWKSet(secureUrl(jwks || (await discover(issuer)), "The JWKS URL"), {
        headers,
        cooldownDuration: cooldownMs,
        cacheMaxAge: KEYS_MAX_AGE_MS,
        timeoutDuration: TIMEOUT_MS,
      });
      return await keys(header, token);
    } catch (error) {
      const unmatched =
        error instanceof errors.JWKSNoMatchingKey ||
        error instanceof errors.JWKSMultipleMatchingKeys;
      if (unmatched || error instanceof MaskError) throw error;
      throw new MaskError("unreachable", { detail: `The keys of ${issuer}: ${String(error)}` });
    }
  };
}
