import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { HOST_KEY, rpc } from "../support/clients.ts";
import { startWorkers } from "../support/workers.ts";
import type { Workers } from "../support/workers.ts";
import {
  accountPage,
  bearer,
  callWith,
  CONFIG,
  KEYS,
  oauthClient,
  REDIRECT,
  sentTo,
  valuesOf,
  viewWith,
} from "./support.ts";

let workers: Workers;
beforeAll(async () => {
  workers = await startWorkers({
    config: CONFIG,
    only: ["desk", "lobby"],
    vars: { TOOLMASK_API_KEYS: KEYS, TOOLMASK_STATE_KEY: "test" },
  });
});
afterAll(() => workers.close());

const client = (worker = "lobby", metadata?: object | string) =>
  oauthClient(workers.origin, worker, metadata);
const atLobby = (tokens: object, headers = {}) =>
  callWith(workers.url("lobby"), tokens, "who_am_i", headers);
const USER_1 = { tenant: "acme", user: "key:user-1" };

describe("tokens", () => {
  test("one is good at its own Worker alone, and cannot be turned to another", async () => {
    const app = await client();
    const tokens = await app.signIn(" key-1\r\n");
    expect(await atLobby(tokens)).toEqual(USER_1);
    expect(await callWith(workers.url("desk"), tokens)).toBe(401);
    const turned = await app.refresh(tokens, { resource: workers.url("desk") });
    expect(turned.error).toBe("invalid_target");
    expect(await atLobby({ access_token: tokens.refresh_token })).toBe(401);
  });

  test("one has the scopes that were asked for and that the person has", async () => {
    const app = await client("desk");
    const scopeOf = async (key: string, scope: string) => (await app.signIn(key, { scope })).scope;
    expect(await scopeOf("key-1", "read toolmask:admin toolmask:host")).toBe("read");
    expect(await scopeOf("key-1", "")).toBe("read write");
    expect(await scopeOf("key-2", "read write")).toBe("read");
  });

  test("a person is no host, and a host's key signs nobody in", async () => {
    const app = await client();
    expect(await atLobby(await app.signIn("key-1"), { "x-tenant-id": "globex" })).toBe(403);
    const refused = await (await app.consent()).withKey(HOST_KEY);
    expect([refused.status, await refused.text()]).toEqual([
      403,
      expect.stringContaining("stands for many people"),
    ]);
  });

  test("refresh tokens rotate, and revoking one ends the access", async () => {
    const app = await client();
    const first = await app.signIn("key-1");
    const third = await app.refresh(await app.refresh(first));
    expect((await app.refresh(first)).error).toBe("invalid_grant");
    expect(await atLobby(third)).toEqual(USER_1);
    await app.revoke(third.refresh_token);
    expect(await atLobby(third)).toBe(401);
  });

  test("a code needs its verifier, and a second use ends what the first got", async () => {
    const app = await client();
    const answer = await (await app.consent()).withKey("key-1");
    expect(Object.fromEntries(sentTo(answer).searchParams)).toMatchObject({
      state: "s",
      iss: app.server.issuer,
    });
    expect((await app.redeem(answer, { code_verifier: "x".repeat(43) })).error).toBe(
      "invalid_grant",
    );
    const tokens = await app.redeem(answer);
    expect(await atLobby(tokens)).toEqual(USER_1);
    expect((await app.redeem(answer)).error).toBe("invalid_grant");
    expect(await atLobby(tokens)).toBe(401);
    expect(workers.logs.join()).not.toContain(tokens.access_token);
  });
});

describe("the consent page", () => {
  test("names the client as text, where access goes, and the tools of the scopes", async () => {
    const app = await client("desk", { client_name: "<b>Mine</b>\u202e" });
    const { page, response } = await app.consent({ scope: "read" });
    expect(page).toContain("&lt;b&gt;Mine&lt;/b&gt;\\u202e");
    for (const text of ["chose its own name", REDIRECT, "who_am_i"]) expect(page).toContain(text);
    expect(page).not.toMatch(/<code>pay|Drive/);
    expect((await app.consent({ scope: "write" })).page).toMatch(
      /pay<\/code>\s*<span.*Makes changes[^]*Drive/,
    );
    expect(response.headers.get("content-security-policy")).toContain("frame-ancestors 'none'");
    expect(response.headers.get("set-cookie")).toMatch(/^__Host-.*HttpOnly/);
  });

  test("shows a client's address and faults short, and with nothing hidden", async () => {
    const words = `\u202e is safe${"!".repeat(500)}`;
    const redirect_uri = `${REDIRECT}/${words}`;
    const app = await client("lobby", { redirect_uris: [redirect_uri] });
    const { page } = await app.consent({ redirect_uri });
    const refused = await app.consent({ redirect_uri, response_type: words });
    expect(page).toMatch(/callback\/%E2%80%AE%20is%20safe!{1,200}…/);
    expect(refused.page).toMatch(/response_type \\u202e is safe!{1,100}…/);
  });

  test("takes an answer once, and only from its own page in the same browser", async () => {
    const { answer } = await (await client()).consent();
    const status = async (headers = {}) =>
      (await answer({ answer: "key", key: "key-1" }, headers)).status;
    expect(await status({ cookie: "" })).toBe(400);
    expect(await status({ origin: "https://other.example" })).toBe(403);
    expect([await status(), await status()]).toEqual([303, 400]);
  });

  test("asks again after a wrong key, and tells the client of a no", async () => {
    const { withKey, answer } = await (await client()).consent();
    expect(await (await withKey("wrong")).text()).toMatch(/The key is not valid[^]*name="key"/);
    const { searchParams } = sentTo(await answer({ answer: "deny" }));
    expect([searchParams.get("error"), searchParams.has("code")]).toEqual(["access_denied", false]);
  });

  test.each([
    [{ redirect_uri: `${REDIRECT}/other` }, "Invalid redirect URI"],
    [{ client_id: "unknown" }, "Invalid client_id"],
    [{ resource: "https://other.example/mcp" }, "resource"],
    [{ code_challenge_method: "plain" }, "plain"],
  ])("refuses %j, and redirects nowhere", async (fields, cause) => {
    const { response, page } = await (await client()).consent(fields);
    expect([response.status, page]).toEqual([400, expect.stringContaining(cause)]);
  });

  test("wants PKCE even of a client that has a secret", async () => {
    const app = await client("lobby", { token_endpoint_auth_method: "client_secret_post" });
    const { page } = await app.consent({ code_challenge: "", code_challenge_method: "" });
    expect(page).toContain("must use PKCE");
  });
});

test("a client may name itself by the URL of its metadata, which must agree", async () => {
  const app = await client("lobby", "https://app.example/client.json");
  expect(app.server.client_id_metadata_document_supported).toBe(true);
  expect((await app.consent()).page).toMatch(/Published by<\/dt>\s*<dd>app\.example/);
  expect(await atLobby(await app.signIn("key-1"))).toEqual(USER_1);
  const other = await client("lobby", "https://app.example/copied.json");
  expect((await other.consent()).page).toContain("is not valid");
});

test("requests that are too large or too many are refused, and no path reaches the Workers' questions", async () => {
  const send = (path: string, body: string, address = "192.0.2.1") =>
    fetch(`${workers.origin}/sign-in/${path}`, {
      method: "POST",
      body,
      headers: { "cf-connecting-ip": address },
    });
  expect((await send("oauth/register", "x".repeat(20_000))).status).toBe(413);
  expect((await send("question", '{"method":"issuer"}')).status).toBe(404);
  let status = 0;
  for (let sent = 0; sent < 300 && status !== 429; sent++)
    ({ status } = await send("oauth/register", "{}"));
  expect(status).toBe(429);
  expect((await send("oauth/register", "{}", "192.0.2.2")).status).toBe(400);
});

test("ChatGPT is told in the tool and in its result how to sign in, and others by the status", async () => {
  const send = (method: string, params: object) => {
    const headers = {
      "content-type": "application/json",
      accept: "application/json, text/event-stream",
    };
    return rpc(workers.url("lobby"), method, params, {}, { headers });
  };
  const { tools } = (await (await send("tools/list", {})).json()).result;
  expect(tools.map((tool: any) => tool.securitySchemes)).toEqual([
    [{ type: "noauth" }, { type: "oauth2", scopes: [] }],
    [{ type: "oauth2", scopes: ["read"] }],
  ]);
  expect((await send("tools/call", { name: "who_am_i" })).status).toBe(401);
  const answer = await send("tools/call", { name: "who_am_i", _meta: { "openai/session": "a" } });
  const asks = /^Bearer scope="read", resource_metadata="http.*error=".*error_description="/;
  expect(await answer.json()).toMatchObject({
    id: 1,
    result: { isError: true, _meta: { "mcp/www_authenticate": [expect.stringMatching(asks)] } },
  });
});

describe("the account page", () => {
  const base = (worker: string) => `${workers.origin}/${worker}`;

  test("lets a person, and neither another nor a client, revoke their clients", async () => {
    const app = await client("lobby", { client_name: "To revoke" });
    const tokens = await app.signIn("key-1");
    const own = await accountPage(base("lobby"), "key-1");
    const rows = (await own.view()).split("<li>");
    const [id] = valuesOf(
      rows.find((row) => row.includes("To revoke"))!,
      "revoke",
    );

    for (const [view, refusal] of [
      [(await accountPage(base("lobby"), "key-2")).view, "no access that you can revoke"],
      [viewWith(base("lobby"), tokens), "an app's token"],
    ] as const) {
      const page = await view("revoke", id);
      expect(page).toContain(refusal);
      expect(page).not.toContain("To revoke");
    }
    expect(await atLobby(tokens)).toEqual(USER_1);
    expect(await own.view("revoke", id)).toContain("To revoke loses its access at once");
    expect([await atLobby(tokens), (await app.refresh(tokens)).error]).toEqual([
      401,
      "invalid_grant",
    ]);
    // The page's own token calls no tool.
    expect(await atLobby(own.tokens)).toBe(401);
  });

  test("offers a link to connect an account to the person whose client got it, and to no other", async () => {
    const tokens = await (await client("desk")).signIn("key-1");
    const [link] = /http:\S+/.exec(await callWith(workers.url("desk"), tokens, "list_files"))!;
    const offered = async (key: string) => {
      const headers = bearer((await accountPage(base("desk"), key)).tokens);
      const page = await fetch(link.replace("/account/", "/account/all/view"), { headers });
      return valuesOf(await page.text(), "connect").length;
    };
    expect([await offered("key-2"), await offered("key-1")]).toEqual([0, 1]);
  });

  test("shows a person the waiting calls of all their chats, and resets each", async () => {
    const tokens = await (await client("desk")).signIn("key-1");
    const pay = (headers = {}) => callWith(workers.url("desk"), tokens, "pay", headers);
    const named = { "x-conversation-id": "chat-1" };
    const [link] = /http:\S+/.exec(await pay(named))!;
    await pay();
    const other = await accountPage(base("desk"), "key-2");
    expect(valuesOf(await other.view(), "approve")).toEqual([]);
    expect((await fetch(`${link}/view`, { headers: bearer(other.tokens) })).status).toBe(403);

    const { view } = await accountPage(base("desk"), "key-1");
    const page = await view();
    const [first, second] = valuesOf(page, "approve");
    expect(await other.view("approve", first)).toContain("is not yours");
    // An agent can often read its client's token, which must open nothing here.
    const byApp = viewWith(base("desk"), tokens);
    for (const answer of [await byApp(), await byApp("approve", first), await byApp("reset")])
      expect(answer).toContain("an app's token");
    expect(valuesOf(await view(), "approve")).toEqual([first, second]);
    await view("approve", first);
    expect(await pay(named)).toEqual({});
    await pay(named);
    const [ref] = valuesOf(page, "reset");
    expect(valuesOf(await view("reset", ref), "approve")).toEqual([second]);
  });
});
