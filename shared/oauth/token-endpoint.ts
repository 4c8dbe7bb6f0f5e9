import * as oauth from "oauth4webapi";
import { USER_AGENT } from "../upstreams/connection.ts";

const MARGIN_S = 30;

/** Check the address with `secureUrl` first, since this lets plain HTTP through for localhost. */
export function requestOptions(
  timeoutMs: number,
): oauth.HttpRequestOptions<"POST", URLSearchParams> {
  return {
    headers: { "user-agent": USER_AGENT },
    signal: AbortSignal.timeout(timeoutMs),
    [oauth.allowInsecureRequests]: true,
  };
}

/** An ID token is left out, as the library would hold it to an issuer that may be unknown. */
export async function tokensIn(
  server: oauth.AuthorizationServer,
  client: oauth.Client,
  status: number,
  answer: Record<string, unknown>,
): Promise<oauth.TokenEndpointResponse> {
  const { id_token: _, ...body } = answer;
  return oauth.processGenericTokenEndpointResponse(server, client, Response.json(body, { status }));
}

/** For how many seconds of its life a token is used before it is renewed. */
export const usableSeconds = (life: number): number => Math.max(life - MARGIN_S, life / 2);
