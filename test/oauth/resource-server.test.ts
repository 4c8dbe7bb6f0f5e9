import { join } from "node:path";
import { SignJWT, UnsecuredJWT, decodeJwt } from "jose";
import { afterAll, afterEach, beforeAll, expect, test, vi } from "vitest";
import { oauth } from "../../shared/oauth/index.ts";
import { parseKeys } from "../../shared/policy/keys.ts";
import { HOST_KEYS, keyEntry, rpc } from "../support/clients.ts";
import { startWorkers } from "../support/workers.ts";
import type { Workers } from "../support/workers.ts";
import { newKey, RESOURCE, startIssuer } from "./issuer.ts";
import type { Issuer } from "./issuer.ts";

const METADATA = "https://masks.example.com/.well-known/oauth-protected-resource/mcp";
let issuer: Issuer;
let workers: Workers;
beforeAll(async () => {
  issuer = await startIssuer();
  const config = join(import.meta.dirname, "fixture/wrangler.toml");
  const vars = { ...issuer.vars, TOOLMASK_API_KEYS: HOST_KEYS };
  workers = await startWorkers({ config, only: ["guarded"], vars });
});
afterEach(() => {
  issuer.state.down = false;
  vi.useRealTimers();
});
afterAll(async () => {
  await workers.close();
  issuer.close();
});

async function call(token: string, headers = {}, name = "read") {
  const all = { authorization: `Bearer ${token}`, ...headers };
  const response = await rpc(workers.url("guarded"), "tools/call", { name, arguments: {} }, all);
  const { result, error } = await response.json();
  const challenge = response.headers.get("www-authenticate");
  const message = error?.message ?? result.content[0].text;
  return { status: response.status, challenge, message, data: result?.structuredContent };
}

/** The slot alone, for what needs another clock or other options. */
function verifier(options = {}) {
  const slot = oauth({ issuer: issuer.url, resource: RESOURCE, ...options });
  return (token: string): Promise<any> => slot.verify(token, new Request(RESOURCE), {});
}

test("keys that cannot be fetched give 503, and parallel calls work once they can", async () => {
  issuer.state.down = true;
  expect(await call(await issuer.token())).toMatchObject({ status: 503, challenge: null });
  issuer.state.down = false;
  const users = Array.from({ length: 12 }, (_, at) => `user-${at}`);
  const answers = await Promise.all(users.map(async (sub) => call(await issuer.token({ sub }))));
  expect(answers.map(({ data }) => data)).toEqual(users.map((user) => ({ tenant: "acme", user })));
});

test("the challenge and the metadata name the configured resource, not the request's host", async () => {
  const bare = await fetch(workers.url("guarded"), { method: "POST" });
  expect(bare.status).toBe(401);
  expect(bare.headers.get("www-authenticate")).toBe(
    `Bearer scope="read", resource_metadata="${METADATA}"`,
  );
  const metadata = await fetch(`${workers.origin}/guarded${new URL(METADATA).pathname}`);
  expect(await metadata.json()).toMatchObject({
    resource: RESOURCE,
    authorization_servers: [issuer.url],
    scopes_supported: ["read", "write"],
  });
});

test.each([
  [{ iss: "https://other.example.com" }, '"iss"'],
  [{ aud: "https://other.example.com/mcp" }, '"aud"'],
  [{ aud: undefined }, '"aud"'],
  [{ exp: undefined }, '"exp"'],
  [{ exp: 1000 }, "expired"],
  [{ nbf: 2 ** 33 }, '"nbf"'],
  [{ sub: undefined }, '"sub"'],
  [{ cnf: { jkt: "x" } }, "bound to a key"],
])("a token with %o gets 401", async (claims, cause) => {
  const answer = await call(await issuer.token(claims));
  expect(answer).toMatchObject({ status: 401, message: expect.stringContaining(cause) });
  expect(answer.challenge).toContain('error="invalid_token"');
});

test("a token that the issuer did not sign gets 401, and none is logged", async () => {
  const claims = decodeJwt(await issuer.token());
  const stranger = await newKey();
  const tokens = [
    "not-a-jwt",
    new UnsecuredJWT(claims).encode(),
    await new SignJWT(claims).setProtectedHeader({ alg: "HS256" }).sign(new Uint8Array(32)),
    await issuer.token({}, stranger),
    await issuer.token({}, { ...stranger, jwk: issuer.state.keys[0]!.jwk }),
  ];
  for (const token of tokens) expect((await call(token)).status).toBe(401);
  expect(workers.logs.join()).toContain("unauthenticated");
  expect(workers.logs.join()).not.toContain("eyJ");
});

test("a missing scope gets 403 with the scopes to ask for, and `scp` counts", async () => {
  expect(await call(await issuer.token(), {}, "write")).toMatchObject({
    status: 403,
    challenge: `Bearer error="insufficient_scope", scope="read write", resource_metadata="${METADATA}"`,
  });
  for (const scp of ["read write", ["write"]])
    expect((await call(await issuer.token({ scope: undefined, scp }), {}, "write")).status).toBe(
      200,
    );
});

test("only a listed client is a host, and its own `sub` binds no header", async () => {
  const headers = { "x-tenant-id": "globex", "x-user-id": "user-9" };
  const claims = { scope: "read toolmask:host", tenant: undefined };
  expect((await call(await issuer.token(claims), headers)).status).toBe(403);
  const host = await issuer.token({ ...claims, client_id: "backend", sub: "service-7" });
  expect((await call(host, headers)).data).toEqual({ tenant: "globex", user: "user-9" });
  expect((await call(host, { "x-tenant-id": "globex" })).message).toContain("x-user-id is missing");
  const bound = await issuer.token({ ...claims, client_id: "backend", tenant: "acme" });
  expect((await call(bound, headers)).status).toBe(403);
});

test("a client's own token is no user's", async () => {
  const { message } = await call(await issuer.token({ client_id: "user-1" }));
  expect(message).toContain('needs the claim "sub"');
});

test("a new key works with no restart, and an unknown one during an outage gives 503", async () => {
  const next = await newKey();
  issuer.state.keys.push(next);
  issuer.state.down = true;
  expect((await call(await issuer.token({}, next))).status).toBe(503);
  issuer.state.down = false;
  expect((await call(await issuer.token({}, next))).status).toBe(200);
});

test("unknown keys cause no fetch in the cooldown, and cached tokens end in time", async () => {
  const verify = verifier();
  const old = await newKey();
  issuer.state.keys.push(old);
  const brief = await issuer.token({ exp: Math.floor(Date.now() / 1000) + 60 });
  const long = await issuer.token({}, old);
  expect(await verify(brief)).toBe(await verify(brief));
  expect(await verify(long)).toMatchObject({ scopes: ["read"] });
  const fetches = issuer.seen.length;
  expect(await verify(await issuer.token({}, await newKey()))).toContain("neither");
  expect(issuer.seen).toHaveLength(fetches);

  issuer.state.keys.pop();
  vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 70_000 });
  expect(await verify(brief)).toContain("expired");
  vi.setSystemTime(Date.now() + 600_000);
  expect(await verify(long)).toContain("neither");
});

test("admin needs its own list, and no two callers share an id", async () => {
  const verify = verifier({ hostClients: "a, b", adminClients: ["b"] });
  const scope = "toolmask:host toolmask:admin";
  const callers = await Promise.all(
    ["a", "b", "c"].map(async (azp) =>
      verify(await issuer.token({ scope, azp, client_id: undefined })),
    ),
  );
  expect(callers.map(({ scopes }) => scopes.join(" "))).toEqual(["toolmask:host", scope, ""]);
  expect(new Set(callers.map(({ id }) => id)).size).toBe(3);
  expect(() => parseKeys([keyEntry("key", callers[0].id)])).toThrow("must not start with oauth:");
});

test("weak settings are refused", async () => {
  expect(() => verifier({ algorithms: ["HS256"] })).toThrow('has "HS256"');
  await expect(verifier({ issuer: "http://issuer.invalid" })("x")).rejects.toMatchObject({
    facts: { detail: expect.stringContaining("https://") },
  });
});

test("the storefront serves its public mask with no issuer, and not the other", async () => {
  const shop = await startWorkers({ only: ["storefront"] });
  try {
    const ask = (name: string, args = {}) =>
      rpc(
        shop.url("storefront"),
        "",
        {},
        {},
        {
          headers: {
            "content-type": "application/json",
            accept: "application/json, text/event-stream",
          },
          body: JSON.stringify({
            jsonrpc: "2.0",
            id: 1,
            method: "tools/call",
            params: { name, arguments: args },
          }),
        },
      );
    expect(
      (await (await ask("find_products", { name: "rope" })).json()).result.structuredContent,
    ).toEqual({
      products: [{ name: "Rope, 30 m", price_cents: 1900, currency: "USD", in_stock: false }],
      more: false,
    });
    expect((await ask("my_orders")).status).toBe(401);
  } finally {
    await shop.close();
  }
});
