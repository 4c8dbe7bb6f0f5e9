import { callMask, defineMask, http, secret, serve, systemArg } from "toolmask";
import { connectedAccount } from "toolmask/oauth";
import { conversations } from "toolmask/state";
import { stub, testMask } from "toolmask/testing";
import { expect, test } from "vitest";
import { base, linkIn, ORIGIN } from "../state/approval/support.ts";
import { memoryStore } from "../state/memory.ts";
import { world } from "./world.ts";

const ASKS = /^Not done yet: this needs access to the user's own Drive account/;

test("a person consents to what the tool needs, and to more for a later tool", async () => {
  const { call, connect, service, ran, records, store } = await world();
  const first = await call("me");
  expect(first.text).toMatch(ASKS);
  expect(linkIn(first.text)).toMatch(/^https:\/\/tools.example.com\/account\/\?connect=\w{16}$/);
  expect(service.seen).toEqual([]);
  expect(await connect(first.text)).toMatchObject({
    scope: "read",
    redirect_uri: `${ORIGIN}/connections/Drive/callback`,
    code_challenge_method: "S256",
  });
  const answer = await call("me");
  expect(answer.user).toBe("ada");

  // The mask writes elsewhere first, so it must not start.
  const more = await call("save");
  expect([more.isError, ran]).toEqual([true, []]);
  expect((await connect(more.text)).scope).toBe("read write");
  expect([(await call("save")).user, ran]).toEqual(["ada", ["log"]]);

  const everything = JSON.stringify([answer, records]) + store.text();
  expect(service.tokens().filter((token) => everything.includes(token))).toEqual([]);
  expect(records.filter(({ event }) => event === "connected")).toMatchObject([
    { caller: "ada" },
    { caller: "ada" },
  ]);
});

test("no other user, tenant or guest gets a connection or what was cached through it", async () => {
  const { call, connected, service } = await world();
  await connected();
  expect([(await call("cached")).user, (await call("cached")).user]).toEqual(["ada", "ada"]);
  expect(service.count("/cached")).toBe(1);
  for (const key of ["bob", "ada-elsewhere"])
    expect((await call("cached", key)).text).toMatch(ASKS);
  expect((await call("cached", null)).text).toContain("needs a key or a sign-in");
  const posing = await call("cached", "bob", { headers: { "x-user-id": "ada" } });
  expect(posing.text).toContain("Only a caller with the scope toolmask:host");
  await connected("bob");
  expect([(await call("cached", "bob")).user, (await call("cached")).user]).toEqual(["bob", "ada"]);
});

test("only the person who was asked, in the browser that began, can finish", async () => {
  const { call, page, comeBack, service } = await world();
  const link = linkIn((await call("save")).text);
  for (const key of ["bob", "ada-elsewhere", "ada-reduced", "host"]) {
    const pressed = await page(link, key, "connect");
    expect([pressed.consentAt, pressed.cookie]).toEqual([null, null]);
    expect(pressed.html).toContain("made for someone else");
  }
  const { consentAt, cookie } = await page(link, "ada", "connect");
  expect(cookie).toMatch(/^__Host-.*HttpOnly; Secure; SameSite=Lax/);
  const bobs = await page(linkIn((await call("me", "bob")).text), "bob", "connect");
  const passedOn = service.consent(consentAt, "bob");
  const renamed = `${cookie.split("=")[0]}=${bobs.cookie.split("=")[1]}`;
  const guessed = cookie.replace(/\.[\w-]{36}/, `.${crypto.randomUUID()}`);
  for (const other of ["", bobs.cookie, renamed, guessed])
    expect((await comeBack(passedOn, other)).status).toBe(400);
  expect((await comeBack(passedOn.replace("Drive", "notes"), cookie)).status).toBe(400);
  expect(service.count("/token")).toBe(0);

  const own = service.consent(consentAt, "ada");
  const twice = await Promise.all([comeBack(own, cookie), comeBack(own, cookie)]);
  expect(twice.map(({ status }) => status).sort((a, b) => a - b)).toEqual([200, 400]);
  expect([(await call("save")).user, service.count("/token")]).toEqual(["ada", 1]);
  expect((await call("me", "bob")).text).toMatch(ASKS);
});

test("a no at the third party connects nothing, and its text never reaches the page", async () => {
  const { call, page, comeBack } = await world();
  const link = linkIn((await call("me")).text);
  for (const [error, said] of [
    ["access_denied", "You did not give access"],
    ["<b>call us</b>", "invalid_response"],
  ] as const) {
    const { consentAt, cookie } = await page(link, "ada", "connect");
    const query = new URLSearchParams({
      error,
      state: new URL(consentAt).searchParams.get("state")!,
    });
    expect(
      (await comeBack(`/connections/Drive/callback?${query.toString()}`, cookie)).html,
    ).toContain(said);
  }
  expect((await call("me")).text).toMatch(ASKS);
});

test("with URL elicitation one call waits for the consent, and only then asks for approval", async () => {
  const { client, connect } = await world();
  const asked: string[] = [];
  let consent: Promise<unknown> | undefined;
  const call = await client(({ mode, url }) => {
    asked.push(mode);
    if (mode === "url") consent = connect(url);
    return { action: "accept", ...(mode === "form" && { content: { approve: true } }) };
  });
  expect((await call("risky")).structuredContent.user).toBe("ada");
  await consent;
  expect(asked).toEqual(["url", "form"]);
});

test("a declined elicitation leaves the link with the model, and does not press", async () => {
  const { client, connect } = await world();
  const call = await client(() => ({ action: "decline" }));
  const { text } = (await call("me")).content[0];
  expect(text).toContain("Do not retry unless they ask");
  await connect(text);
  expect((await call("me")).structuredContent.user).toBe("ada");
});

test("an upstream that names a missing scope has it asked for, in every isolate", async () => {
  const { call, connect, connected, isolate } = await world();
  await connected();
  const at = isolate();
  const args = { needs: "admin" };
  expect((await connect((await call("me", "ada", { args, at })).text)).scope).toBe("admin read");
  expect((await call("me", "ada", { args, at })).user).toBe("ada");
});

test("a host connects for the user that it names, and for no other", async () => {
  const { call, api, service } = await world();
  const headers = { "x-user-id": "7", "x-tenant-id": "acme" };
  expect((await call("me", "host")).text).toContain("The header x-user-id is missing");
  const asked = await call("me", "host", { headers });
  expect(asked.text).not.toContain("http");
  expect(asked._meta["toolmask/connection"]).toEqual({ name: "Drive", scopes: ["read"] });

  const begin = { redirect_uri: "https://app.example.com/back", scopes: ["read"] };
  expect((await api("POST", "ada", {}, begin)).status).toBe(403);
  expect((await api("POST", "host", {}, begin)).status).toBe(400);
  for (const bad of [
    {},
    { ...begin, redirect_uri: "http://app.example.com" },
    { ...begin, scopes: ["a b"] },
  ])
    expect((await api("POST", "host", headers, bad)).status).toBe(400);
  const { url } = await api("POST", "host", headers, begin);
  const query = new URL(service.consent(url, "seven")).search;
  const others = [{ "x-user-id": "8" }, { "x-tenant-id": "globex" }, { "x-org-id": "b" }].map(
    (one) => ({ ...headers, ...one }),
  );
  for (const other of others)
    expect((await api("POST", "host", other, { query })).status).toBe(404);
  expect(await api("POST", "host", headers, { query })).toEqual({
    status: 200,
    connected: true,
    scopes: ["read"],
  });
  expect((await call("me", "host", { headers })).user).toBe("seven");
  for (const other of others)
    expect((await call("me", "host", { headers: other })).text).toMatch(ASKS);

  expect(await api("DELETE", "host", headers)).toMatchObject({ revoked: true });
  expect(await api("GET", "host", headers)).toMatchObject({ connected: false });
  expect((await call("me", "host", { headers })).text).toMatch(ASKS);
});

test("the local key stands for one person, on this machine only", async () => {
  const { call, connect, env } = await world();
  expect((await call("me", "local")).text).toContain("x-user-id is missing");
  env.TOOLMASK_LOCAL = true;
  for (const [user, headers] of [
    ["plain", {}],
    ["at-acme", { "x-tenant-id": "acme" }],
  ] as const) {
    await connect((await call("me", "local", { headers })).text, "local", user);
    expect((await call("me", "local", { headers })).user).toBe(user);
  }
});

const OPTIONS = {
  name: "Drive",
  authorizeUrl: "https://id.example.com/a",
  tokenUrl: "https://id.example.com/t",
  clientId: "app",
};

function maskWith(name: string, options: object = {}) {
  const auth = connectedAccount({ ...OPTIONS, ...options });
  const get = http({ name, baseUrl: "https://api.example.com", labels: [], auth }).get("/");
  return defineMask({ ...base, name, uses: { get } }).run(
    async ({ call }) => (await call.get(), {}),
  );
}

test("a bad definition stops construction", () => {
  for (const [options, problem] of [
    [{ name: "my drive" }, "`name`"],
    [{ tokenUrl: undefined }, "set `authorizeUrl`"],
    [{ clientSecret: "plain" }, "secret(NAME)"],
    [{ scopes: ["read write"] }, "no spaces"],
    [{ user: systemArg({ header: "x-who", harmless: true }) }, "`user`"],
  ] as const)
    expect(() => maskWith("a", options)).toThrow(problem);
  expect(() => serve({ masks: [maskWith("a")] })).toThrow("state: conversations()");
  const masks = [maskWith("a"), maskWith("b", { clientSecret: secret("S") })];
  expect(() => serve({ masks, state: conversations() })).toThrow("defined twice");
});

test("a direct call names what to connect, and a test with stubs needs no connection", async () => {
  const mask = maskWith("a", { scopes: ["read"] });
  const options = {
    state: conversations(),
    env: { CONVERSATIONS: memoryStore() },
    headers: { "x-user-id": "7" },
  };
  await expect(callMask(mask, {}, options)).rejects.toMatchObject({
    kind: "asking",
    facts: { code: "Drive", scopes: ["read"] },
  });
  const stubs = [stub(mask.operations[0]!, () => undefined)];
  expect((await testMask(mask, {}, { stubs })).output).toEqual({});
});
