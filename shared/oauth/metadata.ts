const WELL_KNOWN = "/.well-known/oauth-protected-resource";

/** Beside /mcp: that is RFC 9728's place at a root, and still reaches a Worker behind a prefix. */
export function metadataUrlOf({ origin, pathname }: URL): string {
  return origin + pathname.replace(/(\/mcp)?\/?$/, `${WELL_KNOWN}$1`);
}

/** Tells a client where to sign in (RFC 9728). */
export function metadataResponse(
  resource: string,
  issuer: string,
  scopes: readonly string[],
): Response {
  return Response.json({
    resource,
    authorization_servers: [issuer],
    scopes_supported: scopes.length > 0 ? scopes : undefined,
    bearer_methods_supported: ["header"],
  });
}
