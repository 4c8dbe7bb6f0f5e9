import { createHash, randomUUID } from "node:crypto";
import type { ServerResponse } from "node:http";
import { startUpstream } from "../support/upstream.ts";
import type { Seen } from "../support/upstream.ts";

interface Consent {
  user: string;
  scopes: string[];
  query: URLSearchParams;
  revoked?: boolean;
}

const json = (response: ServerResponse, status: number, body: object, headers = {}) =>
  response
    .writeHead(status, { "content-type": "application/json", ...headers })
    .end(JSON.stringify(body));

/**
 * A third party with an API, a 2025-era MCP server and a strict authorization server: PKCE, codes
 * that work once, and refresh tokens whose second use ends the grant.
 */
export async function startService() {
  const codes = new Map<string, Consent>();
  const access = new Map<string, Consent>();
  const refresh = new Map<string, { consent: Consent; used?: boolean }>();
  const sessions = new Map<string, string>();
  const state = {
    life: 3600,
    refreshes: true,
    /** Answers in place of the token endpoint, unless it gives nothing. */
    atToken: undefined as undefined | (() => Promise<[number, object] | void>),
    metadata: {} as object,
    resource: {} as object,
  };

  const issue = (consent: Consent) => {
    const [access_token, refresh_token] = [`at-${randomUUID()}`, `rt-${randomUUID()}`];
    access.set(access_token, consent);
    refresh.set(refresh_token, { consent });
    const lasting = state.refreshes && { refresh_token };
    return { access_token, token_type: "Bearer", expires_in: state.life, ...lasting };
  };

  function token(form: URLSearchParams): [number, object] {
    const refused: [number, object] = [400, { error: "invalid_grant" }];
    if (form.get("client_id") === "app" && form.get("client_secret") !== "app-secret")
      return [401, { error: "invalid_client" }];
    if (form.get("grant_type") === "refresh_token") {
      const found = refresh.get(form.get("refresh_token")!);
      if (found?.used) found.consent.revoked = true;
      if (!found || found.consent.revoked) return refused;
      found.used = true;
      return [200, issue(found.consent)];
    }
    const consent = codes.get(form.get("code")!);
    codes.delete(form.get("code")!);
    const challenge = createHash("sha256").update(form.get("code_verifier")!).digest("base64url");
    const same = (name: string) => consent!.query.get(name) === form.get(name);
    if (consent?.query.get("code_challenge") !== challenge) return refused;
    return ["client_id", "redirect_uri", "resource"].every(same) ? [200, issue(consent)] : refused;
  }

  function mcp({ body, headers, method }: Seen, user: string, response: ServerResponse) {
    if (method !== "POST") return response.writeHead(204).end();
    const message = JSON.parse(body);
    const reply = (result: object, more = {}) =>
      json(response, 200, { jsonrpc: "2.0", id: message.id, result }, more);
    if (message.method === "initialize") {
      const id = randomUUID();
      sessions.set(id, user);
      const about = { capabilities: { tools: {} }, serverInfo: { name: "notes", version: "1" } };
      return reply({ protocolVersion: "2025-11-25", ...about }, { "mcp-session-id": id });
    }
    if (message.id === undefined) return response.writeHead(202).end();
    const opener = sessions.get(headers["mcp-session-id"] as string);
    if (!opener) return response.writeHead(400).end();
    if (message.method === "tools/list") return reply({ tools: [{ name: "whoami", ...TOOL }] });
    return reply({ content: [{ type: "text", text: `${user} in the session of ${opener}` }] });
  }

  const server = await startUpstream(async (request, response): Promise<unknown> => {
    const { url } = server;
    const { pathname: path, searchParams } = new URL(request.url, url);
    const form = new URLSearchParams(request.body);
    if (path === "/token") return json(response, ...((await state.atToken?.()) ?? token(form)));
    if (path === "/register")
      return json(response, 201, { ...JSON.parse(request.body), client_id: randomUUID() });
    if (path === "/authorize")
      return response.writeHead(302, { location: consent(url + request.url, "operator") }).end();
    if (path === "/revoke") {
      const found = refresh.get(form.get("token")!);
      if (found) found.consent.revoked = true;
      return {};
    }
    if (path === "/metadata")
      return { resource: `${url}/mcp`, authorization_servers: [url], ...state.resource };
    if (path === "/.well-known/oauth-authorization-server")
      return {
        issuer: url,
        authorization_endpoint: `${url}/authorize`,
        token_endpoint: `${url}/token`,
        registration_endpoint: `${url}/register`,
        revocation_endpoint: `${url}/revoke`,
        response_types_supported: ["code"],
        code_challenge_methods_supported: ["S256"],
        authorization_response_iss_parameter_supported: true,
        ...state.metadata,
      };
    const sent = request.headers.authorization?.slice("Bearer ".length) ?? "";
    const found = access.get(sent);
    const challenge = (status: number, text: string) =>
      json(response, status, {}, { "www-authenticate": `Bearer ${text}` });
    if (!found || found.revoked)
      return challenge(401, `resource_metadata="${url}/metadata", scope="notes"`);
    const needed = searchParams.get("needs");
    if (needed && !found.scopes.includes(needed))
      return challenge(403, `error="insufficient_scope", scope="${needed}"`);
    return path === "/mcp" ? mcp(request, found.user, response) : { user: found.user, echo: sent };
  });

  /** The user consents at `address`. Gives where their browser is sent next. */
  function consent(address: string, user: string): string {
    const query = new URL(address).searchParams;
    const code = randomUUID();
    codes.set(code, { user, query, scopes: query.get("scope")?.split(" ") ?? [] });
    const back = new URLSearchParams({ code, state: query.get("state")!, iss: server.url });
    return `${query.get("redirect_uri")}?${back.toString()}`;
  }

  return {
    ...server,
    state,
    consent,
    tokens: () => [...access.keys(), ...refresh.keys()],
    expireAll: () => access.clear(),
    revokeAll: () => access.forEach((one) => (one.revoked = true)),
    count: (text: string) =>
      server.seen.filter(({ url, body }) => (url + body).includes(text)).length,
  };
}

export const TOOL = {
  description: "Says who is signed in.",
  inputSchema: { type: "object", properties: {} },
  annotations: { readOnlyHint: true },
} as const;

export type Service = Awaited<ReturnType<typeof startService>>;
