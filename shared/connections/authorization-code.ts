import * as oauth from "oauth4webapi";
import { secureUrl } from "../oauth/config.ts";
import { requestOptions, tokensIn, usableSeconds } from "../oauth/token-endpoint.ts";
import { isRecord } from "../schema/json-schema.ts";
import { isPassing } from "../upstreams/status.ts";
import { MaskError } from "../util/errors.ts";
import { parseJson } from "../util/json.ts";
import { readText } from "../util/read-text.ts";
import type { Provider } from "./account.ts";

// Generous, since to give up on a refresh that the server has made loses its new token.
const TIMEOUT_MS = 20_000;
const MAX_BYTES = 256 * 1024;
const ERROR_CODE = /^[\w.-]{1,60}$/;

export interface Tokens {
  accessToken: string;
  refreshToken?: string;
  /** In epoch milliseconds. Both are absent if the server gave no lifetime. */
  renewAt?: number;
  expiresAt?: number;
  /** What the server says it granted, in its own spelling. */
  granted?: string;
}

/** What must be kept from the redirect to the return. */
export interface Begun {
  state: string;
  verifier: string;
  redirectUri: string;
}

/** The server has answered, and its answer is no. */
export class Refusal extends MaskError {
  readonly code: string;

  constructor(code: string, { server }: Provider) {
    super("config", { detail: `${server.issuer} refused with ${code}.` });
    this.code = code;
  }
}

function parties(provider: Provider): [oauth.AuthorizationServer, oauth.Client, oauth.ClientAuth] {
  const { server, clientId, clientSecret, clientAuth } = provider;
  const proof = clientAuth === "basic" ? oauth.ClientSecretBasic : oauth.ClientSecretPost;
  return [server, { client_id: clientId }, clientSecret ? proof(clientSecret) : oauth.None()];
}

function sending(url: string | undefined): oauth.HttpRequestOptions<"POST", URLSearchParams> {
  secureUrl(url ?? "", "An authorization server's endpoint");
  return requestOptions(TIMEOUT_MS);
}

/** Gives the address where the person consents. */
export async function begin(
  { server, clientId, resource, parameters }: Provider,
  scopes: readonly string[],
  redirectUri: string,
): Promise<Begun & { url: string }> {
  const [state, verifier] = [oauth.generateRandomState(), oauth.generateRandomCodeVerifier()];
  const url = secureUrl(server.authorization_endpoint ?? "", "The address for consent");
  const query = {
    ...parameters,
    response_type: "code",
    client_id: clientId,
    redirect_uri: redirectUri,
    scope: scopes.join(" "),
    resource,
    state,
    code_challenge: await oauth.calculatePKCECodeChallenge(verifier),
    code_challenge_method: "S256",
  };
  for (const [name, value] of Object.entries(query)) if (value) url.searchParams.set(name, value);
  return { url: url.href, state, verifier, redirectUri };
}

/** Trades the query with which the browser came back for tokens. */
export async function finish(
  provider: Provider,
  { state, verifier, redirectUri }: Begun,
  query: URLSearchParams,
): Promise<Tokens> {
  const [server, client] = parties(provider);
  let code: string | null;
  try {
    code = oauth.validateAuthResponse(server, client, query, state).get("code");
  } catch (error) {
    const said = error instanceof oauth.AuthorizationResponseError && error.error;
    throw new Refusal(said && ERROR_CODE.test(said) ? said : "invalid_response", provider);
  }
  if (!code) throw new Refusal("invalid_response", provider);
  const form = { code, code_verifier: verifier, redirect_uri: redirectUri };
  return requestTokens(provider, "authorization_code", form);
}

export async function refresh(provider: Provider, refreshToken: string): Promise<Tokens> {
  const tokens = await requestTokens(provider, "refresh_token", { refresh_token: refreshToken });
  return { ...tokens, refreshToken: tokens.refreshToken ?? refreshToken };
}

/** Whether the server has withdrawn the tokens. */
export async function revoke(provider: Provider, tokens: Tokens): Promise<boolean> {
  const { revocation_endpoint: url } = provider.server;
  if (!url) return false;
  const one = async (token: string): Promise<void> =>
    oauth.processRevocationResponse(
      await oauth.revocationRequest(...parties(provider), token, sending(url)),
    );
  // The refresh token ends the grant. Not every server then ends the access token with it.
  const all = [tokens.refreshToken ?? [], tokens.accessToken].flat();
  const [first] = await Promise.allSettled(all.map(one));
  return first!.status === "fulfilled";
}

async function requestTokens(
  provider: Provider,
  type: string,
  form: Record<string, string>,
): Promise<Tokens> {
  const { server, resource } = provider;
  const options = sending(server.token_endpoint);
  const unreachable = (why: unknown): never => {
    throw new MaskError("unreachable", {
      detail: `No token from ${server.issuer}: ${String(why)}`,
    });
  };
  const all = { ...form, ...(resource && { resource }) };
  const response = await oauth
    .genericTokenEndpointRequest(...parties(provider), type, all, options)
    .catch(unreachable);
  const body = parseJson((await readText(response, MAX_BYTES).catch(unreachable)) ?? "");
  const { status } = response;
  if (isPassing(status)) unreachable(`HTTP ${status}`);
  const said = isRecord(body) && typeof body.error === "string" ? body.error : undefined;
  // GitHub and Slack refuse with the status 200, and others with no code.
  if (said !== undefined || status === 400 || status === 401) {
    const code = said && ERROR_CODE.test(said) ? said : "an unknown error";
    if (/^(server_error|temporarily_unavailable|slow_down)$/.test(code)) unreachable(code);
    throw new Refusal(code, provider);
  }
  if (!isRecord(body)) return unreachable(`HTTP ${status}`);
  const fields = Object.fromEntries(Object.entries(body).filter(([, one]) => one !== null));
  const client = { client_id: provider.clientId };
  const token = await tokensIn(server, client, status, fields).catch(unreachable);
  const { access_token: accessToken, refresh_token: refreshToken, expires_in: life } = token;
  const after = (seconds: number): number => Date.now() + seconds * 1000;
  return {
    accessToken,
    refreshToken,
    granted: token.scope,
    ...(life && {
      renewAt: after(usableSeconds(life)),
      expiresAt: after(life),
    }),
  };
}
