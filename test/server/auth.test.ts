import { describe, expect, test, vi } from "vitest";
import { CLIENTS, connect, HOST_KEYS, keyEntry, rpc } from "../support/clients.ts";
import { startWorkers } from "../support/workers.ts";
import { config, useFixture } from "../mask/setup.ts";

const world = useFixture({
  TOOLMASK_API_KEYS: JSON.stringify([
    ...HOST_KEYS,
    keyEntry("plain", "plain"),
    keyEntry("old", "acme-app", [], { tenant: "acme" }),
    keyEntry("new", "acme-app", [], { tenant: "acme" }),
    keyEntry("bound-host", "acme-host", ["toolmask:host"], { tenant: "acme" }),
  ]),
});
const as = (key: string, headers = {}) => ({ authorization: `Bearer ${key}`, ...headers });
const whoami = { name: "whoami", arguments: {} };

describe.each(CLIENTS)("system arguments, through the %s client", (version) => {
  const ask = async (headers: object, name = "whoami") =>
    (await connect(world.url, version, headers)).call(name);

  test("a host names the tenant", async () => {
    expect((await ask({ "x-tenant-id": "globex" })).data).toEqual({
      tenant: "globex",
      locale: "en",
    });
  });

  test("either key of a rotating caller gives its claim, and may send a harmless header", async () => {
    expect((await ask(as("old"))).data.tenant).toBe("acme");
    const headers = as("new", { "x-locale": "fr", "x-tenant-id": "acme" });
    expect((await ask(headers)).data).toEqual({ tenant: "acme", locale: "fr" });
  });

  test.each(["plain", "new", "bound-host"])("the key %s cannot choose a tenant", async (key) => {
    const headers = as(key, { "x-tenant-id": "globex" });
    await expect(ask(headers)).rejects.toThrow(/x-tenant-id/);
    expect((await rpc(world.url, "tools/call", whoami, headers)).status).toBe(403);
  });

  test("a missing or bad header is named, and its value is not", async () => {
    expect((await ask({})).text).toContain(
      "The header x-tenant-id is missing. The host must send it",
    );
    expect((await ask(as("plain"))).text).toContain('needs the claim "tenant"');
    const { text } = await ask({ "x-tenant-id": "Not A Slug" });
    expect(text).toContain("x-tenant-id is not valid");
    expect(text).not.toContain("Slug");
  });

  test("an inner mask's missing header stops the call before any write", async () => {
    expect((await ask({}, "write_then_ask")).text).toContain("x-tenant-id is missing");
    expect(world.api.seen).toEqual([]);
  });
});

test.each(["", "Bearer", "Bearer wrong", "Basic dGVzdA==", `Bearer ${HOST_KEYS[0]!.sha256}`])(
  "Authorization %j gets a 401",
  async (authorization) => {
    const response = await rpc(world.url, "tools/list", {}, { authorization });
    expect(response.status).toBe(401);
    expect(response.headers.get("www-authenticate")).toMatch(/^Bearer/);
  },
);

test.each([
  [undefined, 401, "has no API keys"],
  ["[{", 500, "TOOLMASK_API_KEYS is not valid"],
])("with keys %j a Worker refuses everyone", async (keys, status, message) => {
  const workers = await startWorkers({
    config,
    only: ["core"],
    vars: keys ? { TOOLMASK_API_KEYS: keys } : {},
  });
  const response = await rpc(workers.url("core"), "tools/list");
  expect([response.status, await response.text()]).toEqual([
    status,
    expect.stringContaining(message),
  ]);
  await workers.close();
});

test("a public Worker lists for anyone, but believes no identity header", async () => {
  const headers = {
    "content-type": "application/json",
    accept: "application/json, text/event-stream",
    "x-tenant-id": "acme",
  };
  const url = world.workers.url("public");
  expect((await rpc(url, "tools/list", {}, {}, { headers })).status).toBe(200);
  expect((await rpc(url, "tools/call", whoami, {}, { headers })).status).toBe(403);
});

test("a batch gets around no trust rule", async () => {
  const body = JSON.stringify([{ jsonrpc: "2.0", id: 1, method: "tools/call", params: whoami }]);
  const response = await rpc(world.url, "", {}, as("plain", { "x-tenant-id": "globex" }), { body });
  expect(await response.text()).toContain("Only a caller with the scope toolmask:host");
});

test("only listed origins may call, and they get CORS headers", async () => {
  const from = (origin: string) => rpc(world.url, "tools/list", {}, { origin });
  for (const origin of ["https://evil.example", "null", "http://localhost.evil.example"]) {
    expect((await from(origin)).status).toBe(403);
  }
  const listed = await from("https://app.example.com");
  expect([listed.status, listed.headers.get("access-control-allow-origin")]).toEqual([
    200,
    "https://app.example.com",
  ]);
});

test("a call writes one audit line, with argument values only on request", async () => {
  const { logs } = world.workers;
  const params = { name: "whoami", arguments: { say: "confidential" } };
  await rpc(world.url, "tools/call", params, as("old"));
  await rpc(world.workers.url("public"), "tools/call", params, as("bound-host"));
  await vi.waitFor(() => expect(logs.at(-1)).toContain('"arguments":{"say":"confidential"}'), 5000);
  expect(JSON.parse(logs.at(-2)!)).toEqual({
    event: "call",
    mask: "whoami",
    version: "1.0.0",
    caller: "acme-app",
    outcome: "ok",
    ms: expect.any(Number),
    operations: 0,
    rawSize: 0,
    size: 31,
  });
});

test("raw upstream bodies are not shown outside local runs", async () => {
  const params = { name: "raw", arguments: { operation: "get" } };
  const response = await rpc(world.url, "tools/call", params, { "x-toolmask-raw": "1" });
  expect((await response.json()).result).toEqual({
    content: [{ type: "text", text: '{"got":{}}' }],
    structuredContent: { got: {} },
  });
});
