import { serve } from "toolmask";
import { signIn } from "toolmask/oauth";
import { signInServer } from "toolmask/sign-in";
import { expect, onTestFinished, test, vi } from "vitest";
import { attemptLimit } from "../../shared/sign-in/attempt-limit.ts";
import { issuerFor } from "../../shared/sign-in/issuer.ts";
import { Registrations } from "../../shared/sign-in/registrations.ts";
import { Store } from "../../shared/sign-in/store.ts";
import { Workers } from "../../shared/sign-in/workers.ts";
import { hello } from "./fixture/masks.ts";

const TOKEN = `${"a".repeat(32)}:grant:secret`;

/** A Worker whose sign-in Worker gives `state.answer` to every question. */
function worker(options = {}) {
  const owner = {
    id: ["key", "client", "a"],
    scopes: [],
    claims: {},
    expires: Date.now() + 3_600_000,
  };
  const state = { answer: owner as unknown, asked: [] as any[] };
  const fetch = async (_url: string, { body }: { body: string }) => {
    state.asked.push(JSON.parse(body));
    return state.answer ? Response.json(state.answer) : new Response("down", { status: 500 });
  };
  const env = { SIGN_IN: { idFromName: String, get: () => ({ fetch }) } };
  const served = serve({ masks: [hello], oauth: signIn(options), audit() {} });
  const status = async (token = TOKEN, origin = "https://tools.example", headers = {}) => {
    const request = new Request(`${origin}/mcp`, {
      method: "POST",
      headers: {
        authorization: `Bearer ${token}`,
        "content-type": "application/json",
        accept: "application/json, text/event-stream",
        ...headers,
      },
      body: JSON.stringify({
        jsonrpc: "2.0",
        id: 1,
        method: "tools/call",
        params: { name: "hello" },
      }),
    });
    return (await served.fetch(request, env)).status;
  };
  return { state, status };
}

test("a token is checked once a minute, so a revocation takes no longer", async () => {
  vi.useFakeTimers({ toFake: ["Date"] });
  onTestFinished(() => void vi.useRealTimers());
  const { state, status } = worker();
  expect(await status()).toBe(200);
  state.answer = "Revoked.";
  vi.advanceTimersByTime(59_999);
  expect([await status(), await status("no-token"), state.asked.length]).toEqual([200, 401, 1]);
  // What is known at one host name says nothing of another.
  expect(await status(TOKEN, "https://other.example")).toBe(401);
  vi.advanceTimersByTime(1);
  expect(await status()).toBe(401);
  state.answer = undefined;
  expect(await status()).toBe(503);
});

test.each([
  [{}, "https://tools.example/mcp"],
  [{ url: "https://api.example/tools/mcp" }, "https://api.example/tools/mcp"],
])("with %j, no header or port changes the audience %s", async (options, resource) => {
  const { state, status } = worker(options);
  await status(TOKEN, "https://tools.example:8443", { "x-forwarded-prefix": "/other" });
  expect(state.asked[0].worker.resource).toBe(resource);
});

test("a deployed sign-in Worker is told its URL, and takes it from no request", () => {
  const issuer = (SIGN_IN_URL: string) => {
    try {
      return issuerFor("https://other.example/authorize", { SIGN_IN_URL });
    } catch (error: any) {
      return error.facts.detail;
    }
  };
  expect(issuer("https://Sign-In.example/\n")).toBe("https://sign-in.example");
  expect(issuer("")).toContain("SIGN_IN_URL is not set");
  expect(issuer("http://sign-in.example")).toContain("must be an https:// URL");
  expect(issuer("https://sign-in.example/a")).toContain("must have no path");
});

test("bad options fail at construction", () => {
  expect(() => signIn({ cacheMs: -1 })).toThrow("`cacheMs`");
  expect(() => signInServer({ accessMs: 7 })).toThrow("`accessMs`");
  expect(() => signInServer({ admit: () => ({}) })).toThrow("needs a `provider`");
});

function storage() {
  const values = new Map<string, unknown>();
  const list = ({ prefix }: { prefix: string }) =>
    [...values].filter(([key]) => key.startsWith(prefix));
  const kv: any = {
    get: values.get.bind(values),
    put: values.set.bind(values),
    delete: values.delete.bind(values),
    list,
  };
  return { values, kv };
}

test("the store drops what has expired or was never allowed, and no write undoes a revocation", async () => {
  const { values, kv } = storage();
  const store = new Store(kv);
  await store.put("old", "1", { expiration: 1 });
  await store.delete("grant:a:b");
  await store.put("grant:a:b", "1");
  expect([await store.get("old"), await store.get("grant:a:b")]).toEqual([null, null]);
  store.dropExpired();
  expect(values.size).toBe(0);

  const registrations = new Registrations(kv, store);
  for (let id = 0; id < 1002; id++) {
    await store.put(`client:${id}`, "1");
    await registrations.add(`${id}`);
    if (id === 0) registrations.keep("0");
  }
  expect(await Promise.all([0, 1, 2].map((id) => store.get(`client:${id}`)))).toEqual([
    "1",
    null,
    "1",
  ]);
});

test.each(["transaction", "client-assertion-jti"])(
  "only the latest records of a %s are kept, also over a restart",
  async (kind) => {
    const { values, kv } = storage();
    let store = new Store(kv);
    await store.put("grant:a:b", "1");
    for (let id = 0; id < 5010; id++) {
      if (id === 5005) store = new Store(kv);
      await store.put(`${kind}:${id}`, "1");
    }
    const kept = await Promise.all(
      ["grant:a:b", `${kind}:9`, `${kind}:10`].map((key) => store.get(key)),
    );
    expect([values.size, ...kept]).toEqual([5001, "1", null, "1"]);
  },
);

test("a Worker that is forgotten leaves nothing behind", async () => {
  const { values, kv } = storage();
  const store = new Store(kv);
  const workers = new Workers(kv, store);
  for (let id = 0; id < 210; id++) {
    await store.put(`client:${id}`, "1");
    workers.note({
      name: "a",
      base: "",
      resource: `${id}`,
      tools: [],
      gateway: false,
      pageClient: `${id}`,
    });
  }
  expect(values.size).toBe(400);
});

test.each([
  ["2001:db8:1:2:3:4:5:6", "2001:db8:1:2::7", true],
  ["2001:db8::1:2:3:4", "2001:db8::5", true],
  ["2001:db8::1:2:3:4:5", "2001:db8::5", false],
  ["192.0.2.1", "192.0.2.2", false],
])("the attempts of %s count for %s: %s", (first, second, same) => {
  const tooMany = attemptLimit();
  const from = (address: string) =>
    tooMany(new Request("https://sign-in.example", { headers: { "cf-connecting-ip": address } }));
  for (let sent = 0; sent < 120; sent++) from(first);
  expect([from(second), from(first)]).toEqual([same, true]);
});

test("a tool's own _meta is listed beside its security schemes", () => {
  const mask = { ...hello, listing: { _meta: { "ui/color": "red" } } };
  const { toolmask: config } = serve({ masks: [mask], oauth: signIn() });
  expect(config.oauth!.listed(config.tools, config)).toMatchObject([
    { _meta: { "ui/color": "red", securitySchemes: [{ type: "oauth2" }] } },
  ]);
});

test("a store of a later format is refused", () => {
  const state = { storage: { kv: { get: () => 2 } } };
  const { SignInObject } = signInServer();
  expect(() => new SignInObject(state as never, {} as never)).toThrow(
    "format 2 is of a later toolmask",
  );
});
