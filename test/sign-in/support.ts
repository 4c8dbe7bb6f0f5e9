import { createHash, randomUUID } from "node:crypto";
import { join } from "node:path";
import { HOST_KEYS, keyEntry, rpc } from "../support/clients.ts";

export const CONFIG = join(import.meta.dirname, "fixture/wrangler.toml");
export const REDIRECT = "https://app.example/callback";
export const KEYS = [
  keyEntry("key-1", "user-1", ["read", "write", "toolmask:admin"], { tenant: "acme" }),
  keyEntry("key-2", "user-2", ["read"], { tenant: "globex" }),
  ...HOST_KEYS,
];

export const post = (url: string, fields: Record<string, string>, headers = {}) =>
  fetch(url, { method: "POST", body: new URLSearchParams(fields), headers, redirect: "manual" });
export const cookiesOf = ({ headers }: Response) =>
  headers
    .getSetCookie()
    .map((cookie) => cookie.split(";")[0])
    .join("; ");
export const sentTo = ({ headers }: Response) => new URL(headers.get("location")!);
export const challengeOf = (verifier: string) =>
  createHash("sha256").update(verifier).digest("base64url");

/** Opens a consent page as a browser would. `answer` presses one of its buttons. */
export async function openConsent(url: string) {
  const response = await fetch(url, { redirect: "manual" });
  const page = await response.text();
  const handle = /name="handle" value="(.*?)"/.exec(page)?.[1] ?? "";
  const own = { cookie: cookiesOf(response), origin: new URL(url).origin };
  const answer = (fields: Record<string, string>, headers = {}) =>
    post(url, { handle, ...fields }, { ...own, ...headers });
  return { response, page, answer, withKey: (key: string) => answer({ answer: "key", key }) };
}

/** An OAuth client of one Worker, over plain HTTP. It registers itself unless it is given an id. */
export async function oauthClient(origin: string, worker: string, metadata: object | string = {}) {
  const get = async (path: string) => (await fetch(`${origin}/.well-known/${path}`)).json();
  const { resource } = await get(`oauth-protected-resource/${worker}/mcp`);
  const server = await get("oauth-authorization-server/sign-in");
  const register = async (own: object) => {
    const all = { redirect_uris: [REDIRECT], token_endpoint_auth_method: "none", ...own };
    const init = { method: "POST", body: JSON.stringify(all) };
    return (await (await fetch(server.registration_endpoint, init)).json()).client_id;
  };
  const client_id: string = typeof metadata === "string" ? metadata : await register(metadata);
  const verifier = randomUUID() + randomUUID();
  const token = async (fields: Record<string, string>) =>
    (await post(server.token_endpoint, { client_id, ...fields })).json();
  const consent = (fields = {}) => {
    const query = new URLSearchParams({
      response_type: "code",
      client_id,
      redirect_uri: REDIRECT,
      resource,
      state: "s",
      code_challenge: challengeOf(verifier),
      code_challenge_method: "S256",
      ...fields,
    });
    return openConsent(`${server.authorization_endpoint}?${query.toString()}`);
  };
  const redeem = (answer: Response, fields = {}) => {
    const code = sentTo(answer).searchParams.get("code")!;
    return token({ grant_type: "authorization_code", code, code_verifier: verifier, ...fields });
  };
  return {
    server,
    consent,
    redeem,
    signIn: async (key: string, fields = {}) => redeem(await (await consent(fields)).withKey(key)),
    refresh: ({ refresh_token }: any, fields = {}) =>
      token({ grant_type: "refresh_token", refresh_token, ...fields }),
    revoke: (token: string) => post(server.revocation_endpoint, { client_id, token }),
  };
}

export const bearer = ({ access_token }: any) => ({ authorization: `Bearer ${access_token}` });

/** Gives a tool's result, or the HTTP status of its refusal. */
export async function callWith(url: string, tokens: object, name = "who_am_i", headers = {}) {
  const response = await rpc(url, "tools/call", { name }, { ...bearer(tokens), ...headers });
  const { result } = await response.json();
  return response.ok ? (result.structuredContent ?? result.content[0].text) : response.status;
}

/** Signs in to a Worker's account page as its script does. */
export async function accountPage(base: string, key: string) {
  const verifier = randomUUID() + randomUUID();
  const started = await post(`${base}/account/sign-in/start`, {
    state: "s",
    challenge: challengeOf(verifier),
  });
  const back = await (await openConsent(await started.text())).withKey(key);
  const code = sentTo(back).searchParams.get("code")!;
  const finished = await post(`${base}/account/sign-in/finish`, { code, verifier });
  const tokens = { access_token: await finished.text() };
  return { tokens, view: viewWith(base, tokens) };
}

/** Gives the page's content, after pressing a button if one is named. */
export function viewWith(base: string, tokens: object) {
  return async (action = "", value = "") => {
    const query = new URLSearchParams({ action, value }).toString();
    const init = { method: action ? "POST" : "GET", headers: bearer(tokens) };
    return (await fetch(`${base}/account/all/view?${query}`, init)).text();
  };
}

export const valuesOf = (page: string, button: string) =>
  Array.from(
    page.matchAll(new RegExp(`name="${button}" value="(.*?)"`, "g")),
    ([, value]) => value!,
  );
