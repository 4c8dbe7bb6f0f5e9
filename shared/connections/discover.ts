import {
  checkResourceAllowed,
  discoverOAuthServerInfo,
  extractWWWAuthenticateParams,
  registerClient,
  resourceUrlFromServerUrl,
} from "@modelcontextprotocol/client";
import type { AuthorizationServerMetadata, FetchLike } from "@modelcontextprotocol/client";
import { secureUrl, TIMEOUT_MS } from "../oauth/config.ts";
import { USER_AGENT } from "../upstreams/connection.ts";
import { MaskError } from "../util/errors.ts";
import { readText } from "../util/read-text.ts";
import { excerpt } from "../util/redact.ts";
import { isScope, union } from "./account.ts";
import type { Discovered, Provider, Return } from "./account.ts";
import { clientMetadata } from "./client-metadata.ts";

interface Server {
  url: string;
  binding?: { fetch: typeof fetch };
  client?: { issuer: string; id: string };
}

const MAX_BYTES = 256 * 1024;
const OWN_MACHINE = /^((.+\.)?localhost\.?|127(\.\d+){3}|0\.0\.0\.0|\[::[\d.:a-f]*\])$/;

function refuse(detail: string): never {
  throw new MaskError("config", { detail });
}

/** The server chooses these addresses, so one elsewhere must not point at this machine. */
function checked(address: string | URL, { url }: Server): URL {
  const found = secureUrl(String(address), "Each address of an MCP server's sign-in");
  if (OWN_MACHINE.test(found.hostname) && !OWN_MACHINE.test(new URL(url).hostname))
    refuse("The MCP server's sign-in points at this machine.");
  return found;
}

function sender(server: Server): FetchLike {
  const { binding } = server;
  return (address, init) => {
    const url = checked(address, server);
    const headers = new Headers(init?.headers);
    headers.set("user-agent", USER_AGENT);
    const signal = AbortSignal.timeout(TIMEOUT_MS);
    const through = binding && url.origin === new URL(server.url).origin ? binding : globalThis;
    return through.fetch(url.href, { ...init, headers, signal, redirect: "manual" });
  };
}

/** The SDK reads each answer whole. */
function capped(send: FetchLike): FetchLike {
  return async (url, init) => {
    const response = await send(url, init);
    const text = await readText(response, MAX_BYTES);
    if (text === undefined) refuse(`The MCP server's sign-in sent over ${MAX_BYTES} bytes.`);
    return new Response(text || null, response);
  };
}

/** Finds an MCP server's authorization server and becomes its client, as the specification says. */
export function discover(
  server: Server,
  wanted: readonly string[],
  back: Return,
): Promise<Discovered> {
  return findProvider(server, wanted, back).catch((error: unknown) => {
    if (error instanceof MaskError) throw error;
    const why = excerpt(String(error), new Set(), 500);
    throw new MaskError("unreachable", { detail: `The MCP server's sign-in failed: ${why}` });
  });
}

async function findProvider(
  server: Server,
  wanted: readonly string[],
  back: Return,
): Promise<Discovered> {
  const send = sender(server);
  const refusal = await send(server.url, {
    method: "POST",
    headers: { "content-type": "application/json", accept: "application/json, text/event-stream" },
    body: JSON.stringify({ jsonrpc: "2.0", id: 0, method: "tools/list" }),
  });
  await refusal.body?.cancel();
  const { resourceMetadataUrl, scope } = extractWWWAuthenticateParams(refusal);
  const fetchFn = capped(send);
  const { resourceMetadata, authorizationServerMetadata: found } = await discoverOAuthServerInfo(
    server.url,
    { resourceMetadataUrl, fetchFn },
  );
  if (!found) refuse("The MCP server names no authorization server.");
  if (!found.code_challenge_methods_supported?.includes("S256"))
    refuse(`${found.issuer} does not offer PKCE, which MCP requires.`);
  const requestedResource = resourceUrlFromServerUrl(server.url);
  const resource =
    resourceMetadata?.resource ?? requestedResource.origin + requestedResource.pathname;
  // Or it could have a person consent to a token for another server, and be sent that.
  if (!checkResourceAllowed({ requestedResource, configuredResource: resource }))
    refuse("The MCP server's metadata is for another address than its own.");

  const usual = scope?.split(" ") ?? resourceMetadata?.scopes_supported;
  const offline = found.scopes_supported?.includes("offline_access") ? ["offline_access"] : [];
  const needed = wanted.length > 0 ? wanted : (usual ?? []).filter(isScope);
  // With no scope at all the server grants its default, which "offline_access" alone would replace.
  const scopes = needed.length > 0 ? union(needed, offline) : [];
  const revocation = "revocation_endpoint" in found && (found.revocation_endpoint as string);
  const provider: Provider = {
    server: {
      issuer: found.issuer,
      authorization_endpoint: checked(found.authorization_endpoint, server).href,
      token_endpoint: checked(found.token_endpoint, server).href,
      revocation_endpoint: revocation ? checked(revocation, server).href : undefined,
      authorization_response_iss_parameter_supported:
        found.authorization_response_iss_parameter_supported === true,
    },
    resource,
    // OpenID Connect ignores "offline_access" without it.
    parameters: scopes.includes("offline_access") ? { prompt: "consent" } : undefined,
    ...(await clientAt(found, server, back, scopes, fetchFn)),
  };
  return { provider, scopes };
}

async function clientAt(
  metadata: AuthorizationServerMetadata,
  { client }: Server,
  { redirectUri, clientUrl }: Return,
  scopes: string[],
  fetchFn: FetchLike,
): Promise<Pick<Provider, "clientId" | "clientSecret" | "clientAuth">> {
  const { issuer, token_endpoint_auth_methods_supported: methods } = metadata;
  const clientAuth = methods?.includes("client_secret_post") ? "post" : "basic";
  if (client) {
    if (client.issuer !== issuer)
      refuse(`The MCP server now names ${issuer}, and \`client\` is for ${client.issuer}.`);
    return { clientId: client.id, clientAuth };
  }
  if (metadata.client_id_metadata_document_supported && clientUrl?.startsWith("https:"))
    return { clientId: clientUrl };
  if (!metadata.registration_endpoint)
    refuse(
      `${issuer} lets no client register. Register one there, and give mcpAccount() \`client\`.`,
    );
  // A client for each consent, so that nobody's earlier consent can stand for another's.
  const method = methods?.includes("none") === false ? `client_secret_${clientAuth}` : "none";
  const registered = await registerClient(issuer, {
    metadata,
    clientMetadata: { ...clientMetadata(redirectUri), token_endpoint_auth_method: method },
    scope: scopes.join(" ") || undefined,
    fetchFn,
  });
  const given = registered.token_endpoint_auth_method ?? method;
  return {
    clientId: registered.client_id,
    clientSecret: given === "none" ? undefined : registered.client_secret,
    clientAuth: given === "client_secret_post" ? "post" : "basic",
  };
}
