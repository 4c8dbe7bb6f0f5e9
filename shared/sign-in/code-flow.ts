import * as client from "oauth4webapi";
import { TIMEOUT_MS } from "../oauth/config.ts";
import { USER_AGENT } from "../upstreams/connection.ts";
import type { Attempt } from "./options.ts";

interface RequestOptions {
  headers: Record<string, string>;
  signal: AbortSignal;
  [client.allowInsecureRequests]: boolean;
}

/** For a URL that has passed `secureUrl`. */
export function requestOptions(url: string): RequestOptions {
  return {
    headers: { "user-agent": USER_AGENT },
    signal: AbortSignal.timeout(TIMEOUT_MS),
    [client.allowInsecureRequests]: url.startsWith("http:"),
  };
}

export async function authorizationUrl(
  endpoint: string,
  { redirectUri, state, verifier }: Attempt,
  fields: Record<string, string>,
): Promise<string> {
  const url = new URL(endpoint);
  const all = {
    response_type: "code",
    redirect_uri: redirectUri,
    state,
    code_challenge: await client.calculatePKCECodeChallenge(verifier),
    code_challenge_method: "S256",
    ...fields,
  };
  for (const [name, value] of Object.entries(all)) url.searchParams.set(name, value);
  return url.href;
}

/** Trades the code in a provider's answer for its tokens. With `nonce`, it needs an ID token. */
export async function redeemCode(
  server: client.AuthorizationServer,
  { id, proof, nonce }: { id: string; proof: client.ClientAuth; nonce?: string },
  { redirectUri, state, verifier }: Attempt,
  answer: URLSearchParams,
): Promise<client.TokenEndpointResponse> {
  const self = { client_id: id };
  const response = await client.authorizationCodeGrantRequest(
    server,
    self,
    proof,
    client.validateAuthResponse(server, self, answer, state),
    redirectUri,
    verifier,
    requestOptions(server.issuer),
  );
  return client
    .processAuthorizationCodeResponse(server, self, response, { expectedNonce: nonce })
    .catch((error: Error & { error?: string }) => {
      const cause = error.error ?? error.message;
      throw new Error(`No token from ${server.issuer}, HTTP ${response.status}: ${cause}`);
    });
}
