import type { OAuthClientMetadata } from "@modelcontextprotocol/client";

/** How toolmask describes itself to an authorization server. */
export function clientMetadata(redirectUri: string): OAuthClientMetadata {
  const { protocol, host } = new URL(redirectUri);
  const isLocal = protocol === "http:";
  return {
    client_name: `toolmask on ${isLocal ? "this machine" : host}`,
    application_type: isLocal ? "native" : "web",
    redirect_uris: [redirectUri],
    grant_types: ["authorization_code", "refresh_token"],
    response_types: ["code"],
    token_endpoint_auth_method: "none",
  };
}
