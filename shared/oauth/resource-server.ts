import { errors, jwtVerify } from "jose";
import type { Env } from "../mask/setting.ts";
import type { Caller } from "../mask/types.ts";
import { HOST_SCOPE } from "../policy/keys.ts";
import type { OAuthSlot } from "../server/config.ts";
import { boundedCache } from "../util/bounded-cache.ts";
import { invalid } from "../util/errors.ts";
import { forChatGpt } from "./chatgpt.ts";
import { readConfig, secureUrl, settingsOf } from "./config.ts";
import type { Text } from "./config.ts";
import { issuerKeys, KEYS_MAX_AGE_MS } from "./issuer-keys.ts";
import { metadataResponse, metadataUrlOf } from "./metadata.ts";
import { callerTokens, tokenCaller } from "./token-caller.ts";

export interface OAuthOptions {
  /** Exactly as in a token's `iss`. While it is empty, sign-in is off. */
  issuer: Text;
  /** The Worker's public URL, ending in `/mcp`. */
  resource: Text;
  /** What a token's `aud` must hold. Default: `resource`. */
  audience?: Text;
  /** The URL of the issuer's keys, or the key set as JSON. Default: found by discovery. */
  jwks?: Text;
  /** Default: the RS, PS and ES families, and Ed25519. */
  algorithms?: readonly string[];
  /** The clients whose tokens may carry `toolmask:host`. A variable separates them by commas. */
  hostClients?: readonly string[] | Text;
  /** The same for `toolmask:admin`. */
  adminClients?: readonly string[] | Text;
  /** The least time between fetches of the keys for an unknown `kid`. Default: 30,000. */
  cooldownMs?: number;
}

interface Verifier {
  issuer: string;
  resource: string;
  metadataUrl: string;
  verify: (token: string) => Promise<Caller | string>;
}

const ASYMMETRIC = /^((RS|PS|ES)(256|384|512)|EdDSA|Ed25519)$/;
const ALGORITHMS = "RS256 RS384 RS512 PS256 PS384 PS512 ES256 ES384 ES512 EdDSA Ed25519";
const CLOCK_TOLERANCE_S = 5;
const MAX_TOKEN = 16_384;

const listed = (clients: OAuthOptions["hostClients"]): Text | undefined =>
  Array.isArray(clients) ? clients.join() : (clients as Text | undefined);

function verifier(options: OAuthOptions, texts: string[]): Verifier {
  const [issuer = "", resource = "", audience, jwks = "", hosts = "", admins = ""] = texts;
  secureUrl(issuer, "The OAuth issuer");
  const url = secureUrl(resource, "The OAuth resource");
  const keys = issuerKeys(issuer, jwks, options.cooldownMs ?? 30_000);
  const trusted = new Map([
    [HOST_SCOPE, hosts.match(/[^\s,]+/g) ?? []],
    ["toolmask:admin", admins.match(/[^\s,]+/g) ?? []],
  ]);
  const rules = {
    issuer,
    audience: audience || resource,
    algorithms: [...(options.algorithms ?? ALGORITHMS.split(" "))],
    requiredClaims: ["exp"],
    clockTolerance: CLOCK_TOLERANCE_S,
  };
  const verified = boundedCache<Caller>();
  return {
    issuer,
    resource,
    metadataUrl: metadataUrlOf(url),
    async verify(token) {
      if (token.length > MAX_TOKEN) return `The token is over ${MAX_TOKEN} characters.`;
      const known = verified.get(token);
      if (known) return known;
      try {
        const { payload } = await jwtVerify(token, keys, rules);
        const caller = tokenCaller(payload, trusted);
        if (typeof caller === "string") return caller;
        callerTokens.set(caller, token);
        // Checked again in time, so that a withdrawn key also ends its long-lived tokens.
        verified.set(token, caller, Math.min(payload.exp! * 1000, Date.now() + KEYS_MAX_AGE_MS));
        return caller;
      } catch (error) {
        if (!(error instanceof errors.JOSEError)) throw error;
        if (error instanceof errors.JWTExpired) return "The token has expired.";
        if (error instanceof errors.JWTClaimValidationFailed)
          return `The token's "${error.claim}" claim is missing or wrong for this Worker.`;
        return "This is neither a valid key nor a JWT signed by this Worker's issuer.";
      }
    },
  };
}

/** Admits the JWT access tokens of one authorization server. */
export function oauth(options: OAuthOptions): OAuthSlot {
  const { issuer, resource, audience, jwks } = options;
  if (issuer === undefined || !resource) invalid("oauth", "set `issuer` and `resource`.");
  const weak = options.algorithms?.find((name) => !ASYMMETRIC.test(name));
  if (weak) invalid("oauth", `\`algorithms\` has "${weak}". Choose among ${ALGORITHMS}.`);
  const clients = [options.hostClients, options.adminClients].map(listed);
  const parts = [issuer, resource, audience, jwks, ...clients];

  let last: { texts: string[]; verifier: Verifier } | undefined;
  const current = (env: Env): Verifier | undefined => {
    if (!readConfig(issuer, env)) return undefined;
    const texts = parts.map((part) => readConfig(part, env));
    if (!last?.texts.every((text, index) => text === texts[index]))
      last = { texts, verifier: verifier(options, texts) };
    return last.verifier;
  };

  return {
    ...forChatGpt,
    needs: settingsOf(...parts),
    verify: async (token, { env }) =>
      current(env)?.verify(token) ?? "The key is not valid, and this Worker has no OAuth issuer.",
    metadataUrl: ({ env }) => current(env)?.metadataUrl ?? "",
    metadata({ env, config }) {
      const found = current(env);
      if (!found) return new Response("This Worker has no OAuth issuer.", { status: 404 });
      return metadataResponse(found.resource, found.issuer, config.scopes);
    },
  };
}
