import { randomUUID } from "node:crypto";
import { exportJWK, generateKeyPair, SignJWT } from "jose";
import { startUpstream } from "../support/upstream.ts";

export const RESOURCE = "https://masks.example.com/mcp";

export async function newKey() {
  const { publicKey, privateKey } = await generateKeyPair("ES256");
  return { privateKey, jwk: { ...(await exportJWK(publicKey)), kid: randomUUID() } };
}

/** An issuer with OpenID discovery alone, whose tokens a test words itself. */
export async function startIssuer() {
  const state = { keys: [await newKey()], down: false };
  const server = await startUpstream(({ url }, response): unknown => {
    if (state.down) return response.writeHead(502).end();
    if (url === "/jwks") return { keys: state.keys.map(({ jwk }) => jwk) };
    if (url !== "/.well-known/openid-configuration") return response.writeHead(404).end();
    return { issuer: server.url, jwks_uri: `${server.url}/jwks` };
  });
  const token = (claims = {}, key = state.keys[0]!) =>
    new SignJWT({
      iss: server.url,
      aud: RESOURCE,
      exp: Math.floor(Date.now() / 1000) + 3600,
      sub: "user-1",
      client_id: "desktop",
      scope: "read",
      tenant: "acme",
      ...claims,
    })
      .setProtectedHeader({ alg: "ES256", kid: key.jwk.kid })
      .sign(key.privateKey);
  return { ...server, state, token, vars: { OAUTH_ISSUER: server.url, OAUTH_RESOURCE: RESOURCE } };
}

export type Issuer = Awaited<ReturnType<typeof startIssuer>>;
