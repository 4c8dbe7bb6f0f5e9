import { join } from "node:path";
import * as fc from "fast-check";
import { afterAll, beforeAll, beforeEach, expect, test } from "vitest";
import {
  bearer,
  http,
  secret,
  secretName,
  storedCredential,
  systemArg,
} from "../../shared/index.ts";
import { startServers } from "../upstreams/mcp/servers.ts";
import { connect, HOST_KEYS, rpc } from "../support/clients.ts";
import { startUpstream } from "../support/upstream.ts";
import type { Seen, Upstream } from "../support/upstream.ts";
import { startWorkers } from "../support/workers.ts";
import type { Workers } from "../support/workers.ts";
import { startIssuer } from "./issuer.ts";
import type { Issuer } from "./issuer.ts";

const CLIENT_SECRET = "theclientsecret";
const revoked = new Set<string>();
let issued = 0;
let issuer: Issuer, tokens: Upstream, api: Upstream, workers: Workers;
let servers: Awaited<ReturnType<typeof startServers>>;

const mint = (more = {}) => ({
  access_token: `minted-${++issued}`,
  token_type: "Bearer",
  expires_in: 3600,
  ...more,
});
const keyOf = ({ headers }: Seen) =>
  String(headers["x-api-key"] ?? headers.authorization?.slice(7));
const sent = () => api.seen.map(keyOf);
const forms = () => tokens.seen.map(({ body }) => Object.fromEntries(new URLSearchParams(body)));
const revokeAll = () => Array.from({ length: issued }, (_, at) => revoked.add(`minted-${at + 1}`));

beforeAll(async () => {
  [issuer, tokens, api, servers] = await Promise.all([
    startIssuer(),
    startUpstream(),
    startUpstream(),
    startServers(),
  ]);
  workers = await startWorkers({
    config: join(import.meta.dirname, "fixture/wrangler.toml"),
    only: ["credentials"],
    vars: {
      ...issuer.vars,
      TOOLMASK_API_KEYS: HOST_KEYS,
      TOKEN_URL: tokens.url,
      API_URL: api.url,
      MODERN_URL: `${api.url}/modern`,
      JSON_URL: `${api.url}/json`,
      CLIENT_SECRET,
      CLIENT__A_2DB: "key-of-dash\n",
      CLIENT__A_5FB: "key-of-line",
    },
  });
});
beforeEach(() => {
  tokens.reply(() => mint());
  // It checks the key, then echoes it or stands before a real MCP server.
  api.reply(async (request, response) => {
    if (revoked.has(keyOf(request))) return response.writeHead(401).end(keyOf(request));
    if (request.url === "/") return `Got ${keyOf(request)}`;
    const { method, body } = request;
    const { "content-length": _, ...headers } = request.headers;
    const answer = await fetch(servers.url + request.url, {
      method,
      headers: headers as never,
      body,
    });
    const type = answer.headers.get("content-type") ?? "text/plain";
    return response.writeHead(answer.status, { "content-type": type }).end(await answer.text());
  });
});
afterAll(async () => {
  await workers.close();
  for (const server of [issuer, tokens, api, servers]) server.close();
});

async function call(name: string, headers = {}, args = {}) {
  const response = await rpc(
    workers.url("credentials"),
    "tools/call",
    { name, arguments: args },
    headers,
  );
  const { result } = await response.json();
  return { failed: Boolean(result.isError), text: result.content[0].text as string };
}
const as = async (claims: object) => ({ authorization: `Bearer ${await issuer.token(claims)}` });
const tenant = (id: string) => ({ "x-tenant-id": id });
const ECHO = { failed: false, text: expect.stringContaining("Got [redacted]") };

test("client credentials: one token for each scope, hidden on every use", async () => {
  expect(await call("as_worker", {}, { times: 5 })).toEqual(ECHO);
  for (const name of ["as_worker", "as_worker_wide"]) expect(await call(name)).toEqual(ECHO);
  const grant_type = "client_credentials";
  expect(forms()).toEqual([{ grant_type }, { grant_type, scope: "api:write" }]);
  expect(tokens.seen[0]!.headers.authorization).toBe(`Basic ${btoa(`worker:${CLIENT_SECRET}`)}`);
  expect(new Set(sent()).size).toBe(2);
});

test.each(["as_worker", "modern", "json"])("%s: a 401 renews the token once", async (name) => {
  await call(name);
  revokeAll();
  tokens.seen.length = api.seen.length = 0;
  expect((await call(name)).failed).toBe(false);
  expect(tokens.seen).toHaveLength(1);
  expect(api.seen[1]!.body).toBe(api.seen[0]!.body);

  revokeAll();
  tokens.reply(() => (revoked.add(`minted-${issued + 1}`), mint()));
  expect(await call(name)).toEqual({
    failed: true,
    text: expect.stringContaining("denied access"),
  });
  expect(tokens.seen).toHaveLength(1);

  tokens.reply((_, response) => response.writeHead(401).end('{"error":"invalid_client"}'));
  expect((await call(name)).text).toContain("not set up correctly");
});

test("an exchange is per user, tenant and scope, and the caller's token goes nowhere else", async () => {
  const users = await Promise.all([{}, { sub: "user-2" }, { tenant: "globex" }].map(as));
  for (const user of [...users, ...users]) expect(await call("user_read", user)).toEqual(ECHO);
  await call("user_write", users[0]);
  expect(forms().map((form) => [`Bearer ${form.subject_token}`, form.scope])).toEqual([
    ...users.map(({ authorization }) => [authorization, "api:read"]),
    [users[0]!.authorization, "api:write"],
  ]);
  expect(forms()[0]).toMatchObject({
    grant_type: "urn:ietf:params:oauth:grant-type:token-exchange",
    subject_token_type: "urn:ietf:params:oauth:token-type:access_token",
    audience: "api",
  });
  expect(sent().slice(3, 6)).toEqual(sent().slice(0, 3));
  expect(new Set(sent()).size).toBe(4);
  expect(JSON.stringify(api.seen)).not.toContain("eyJ");
});

test("a token is not kept past its life", async () => {
  const user = await as({ sub: "brief" });
  tokens.reply(() => mint({ expires_in: 0, id_token: "unused" }));
  for (const _ of [1, 2]) expect(await call("user_read", user)).toEqual(ECHO);
  expect(new Set(sent()).size).toBe(2);
});

test("an exchange that cannot be made sends nothing upstream, and says why", async () => {
  expect((await call("user_read")).text).toContain("needs an OAuth sign-in");
  expect(tokens.seen).toEqual([]);
  const user = await as({ sub: "refused" });
  const token = user.authorization.slice(7);
  for (const [status, body, prompt] of [
    [400, { error: "invalid_grant", error_description: token }, "did not let this user"],
    [503, {}, "could not be reached"],
    [200, mint({ access_token: token }), "not set up correctly"],
  ] as const) {
    tokens.reply((_, response) => response.writeHead(status).end(JSON.stringify(body)));
    expect((await call("user_write", user)).text).toContain(prompt);
  }
  expect(api.seen).toEqual([]);
  expect(workers.logs.join()).toContain("invalid_grant");
  expect(workers.logs.join()).not.toMatch(/eyJ|minted-|theclientsecret/);
});

test("Worker secrets: like tenants get their own keys, and others get none", async () => {
  for (const id of ["a-b", "a_b"]) expect(await call("secrets", tenant(id))).toEqual(ECHO);
  for (const id of ["A-B", "a.b", "secret", "__proto__"])
    expect((await call("secrets", tenant(id))).text).toContain("no credential");
  expect(sent()).toEqual(["key-of-dash", "key-of-line"]);
  expect(api.seen[0]!.headers.authorization).toBeUndefined();
});

test("no two values share a secret's name", async () => {
  const value = fc.string({ unit: fc.constantFrom(..."a A - _ 2 d D 5 f é".split(" ")) });
  const distinct = fc.property(fc.uniqueArray(value, { minLength: 50 }), (values) => {
    expect(new Set(values.map((one) => secretName("KEY", one))).size).toBe(values.length);
  });
  await fc.assert(distinct, { seed: 1 });
});

test.each(["kv", "vault"])(
  "%s: 1,000 tenants, one added and one rotated with no restart",
  async (name) => {
    const put = (keys: object) =>
      fetch(`${workers.origin}/vault/`, { method: "PUT", body: JSON.stringify(keys) });
    const ids = Array.from({ length: 1000 }, (_, at) => `${name}-${at}`);
    await put(Object.fromEntries(ids.map((id) => [id, `key-${id}`])));
    for (let at = 0; at < ids.length; at += 20) {
      const batch = ids.slice(at, at + 20);
      for (const answer of await Promise.all(batch.map((id) => call(name, tenant(id)))))
        expect(answer).toEqual(ECHO);
      expect(new Set(api.seen.splice(0).map(keyOf))).toEqual(
        new Set(batch.map((id) => `key-${id}`)),
      );
    }

    const [added, rotated] = [`${name}-new`, ids.at(-1)!];
    expect((await call(name, tenant(added))).text).toContain("no credential");
    await put({ [added]: "key-added", [rotated]: "key-rotated" });
    revoked.add(`key-${rotated}`);
    for (const id of [added, rotated, rotated]) expect(await call(name, tenant(id))).toEqual(ECHO);
    expect(sent()).toEqual(["key-added", `key-${rotated}`, "key-rotated", "key-rotated"]);
  },
  180_000,
);

test("a vault that fails refuses the call", async () => {
  const client = await connect(workers.url("credentials"), "2.x", tenant("broken"));
  expect((await client.call("vault", {})).text).toContain("could not be reached");
  expect(api.seen).toEqual([]);
});

test("a credential that would not do as written fails at construction", () => {
  const by = systemArg({ header: "x-locale", harmless: true });
  expect(() => storedCredential({ by, secrets: "KEY" })).toThrow("harmless");
  const fixed = http({ name: "fixed", baseUrl: api.url, labels: [], auth: bearer(secret("KEY")) });
  expect(() => fixed.get("/", { upstreamScopes: ["read"] })).toThrow("upstreamScopes");
});
