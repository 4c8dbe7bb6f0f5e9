import { expect, test } from "vitest";
import { as, ASKS, usePolicy, YES } from "../policy/setup.ts";
import { HOST_KEYS, keyEntry, rpc } from "../support/clients.ts";

const MINUTE = 60_000;
const MISSING = "Sign in first.";
const ADA = '{"user":"ada"}';
const callers = Array.from({ length: 20 }, (_, at) => `caller-${at}`);
const world = usePolicy({
  TOOLMASK_API_KEYS: [
    ...HOST_KEYS,
    ...callers.map((name) => keyEntry(name, name, [], { tenant: "acme" })),
  ],
});
const fresh = () => as(callers.pop()!);
const url = () => world.workers.url("enforce");

/** A 2025-era client that opens a session for every call. */
const sessionPerCall =
  (client: string, headers: object) =>
  async (name: string, args = {}) => {
    const clientInfo = { name: client, version: "1" };
    const hello = { protocolVersion: "2025-11-25", capabilities: {}, clientInfo };
    const id = (await rpc(url(), "initialize", hello, headers)).headers.get("mcp-session-id");
    const session = id ? { "mcp-session-id": id } : {};
    const params = { name, arguments: args };
    return (await rpc(url(), "tools/call", params, { ...headers, ...session })).text();
  };

async function threads(headers: object) {
  const { client } = await world.open("enforce", "1.x", headers);
  return async (threadId: string, name: string, args = {}): Promise<string> =>
    (await client.callTool({ name, arguments: args, _meta: { threadId } })).content[0].text;
}

test("a saved value stays in its MCP session, and outlasts ten minutes there", async () => {
  const caller = fresh();
  const first = await world.open("enforce", "1.x", caller);
  await first.call("sign_in", { name: "ada" });
  for (const version of ["1.x", "2.x"])
    expect((await (await world.open("enforce", version, caller)).call("who")).text).toBe(MISSING);
  await world.store({ aheadMs: 30 * MINUTE });
  expect((await first.call("who")).text).toBe(ADA);
});

test.each([{}, { "x-conversation-id": "fixed" }])(
  "a saved value stays in its thread, across sessions: %j",
  async (id) => {
    const caller = { ...fresh(), ...id };
    const call = await threads(caller);
    await call("one", "sign_in", { name: "ada" });
    expect(await call("two", "who")).toBe(MISSING);
    await world.store({ aheadMs: 30 * MINUTE });
    expect(await (await threads(caller))("one", "who")).toBe(ADA);
  },
);

test("where chats cannot be told apart, a value lasts ten minutes, used or not", async () => {
  const { call } = await world.open("enforce", "2.x", fresh());
  await call("sign_in", { name: "ada" });
  await world.store({ aheadMs: 9 * MINUTE });
  expect((await call("who")).text).toBe(ADA);
  await world.store({ aheadMs: 11 * MINUTE });
  expect((await call("who")).text).toBe(MISSING);
});

test("a value that was stored with no end gets one", async () => {
  const name = callers.pop()!;
  const saved = { 'record:saved:["tenant","acme"]': { user: { value: "ada" } } };
  await world.store({ name: JSON.stringify([name, null]), keys: { format: 1, ...saved } });
  const { call } = await world.open("enforce", "2.x", as(name));
  expect((await call("who")).text).toBe(ADA);
  await world.store({ aheadMs: 11 * MINUTE });
  expect((await call("who")).text).toBe(MISSING);
});

test("an editor's one id is not taken for a chat", async () => {
  const editor = { ...fresh(), "x-conversation-id": "editor", "x-conversation-shared": "true" };
  const { call } = await world.open("enforce", "1.x", editor);
  await call("sign_in", { name: "ada" });
  expect((await call("who")).text).toBe(ADA);
  expect((await (await world.open("enforce", "1.x", editor)).call("who")).text).toBe(MISSING);
  await world.store({ aheadMs: 11 * MINUTE });
  expect((await call("who")).text).toBe(MISSING);
});

test.each([
  ["mcp", {}],
  ["claude-ai", {}],
  ["any-other", { "x-conversation-id": "chat" }],
])("%s, which opens a session for each call, keeps its values: %j", async (client, id) => {
  const call = sessionPerCall(client, { ...fresh(), ...id });
  await call("sign_in", { name: "ada" });
  expect(await call("who")).toContain("ada");
});

test("a new session does not reopen a caller's tools", async () => {
  const caller = fresh();
  await (await world.open("enforce", "1.x", caller)).call("secrets");
  await (await world.open("enforce", "1.x", caller)).call("web");
  for (const version of ["1.x", "2.x"]) {
    const { call } = await world.open("enforce", version, caller);
    expect((await call("send")).text).toMatch(/send is refused.*A new chat alone changes nothing/);
  }
});

test.each([
  [{}, "{}"],
  [{ "x-conversation-id": "editor", "x-conversation-shared": "true" }, "{}"],
  [{ "x-conversation-id": "one-task" }, expect.stringContaining("send is refused")],
])("a thread has its own taint, unless its conversation is named: %j", async (id, inAnother) => {
  const caller = { ...fresh(), ...id };
  const call = await threads(caller);
  await call("one", "secrets");
  await call("one", "web");
  const resumed = await threads(caller);
  expect(await resumed("one", "send")).toMatch(/send is refused.*or start a new chat\./);
  expect(await call("two", "send")).toEqual(inAnother);
});

test("an approval is void in another thread", async () => {
  const caller = fresh();
  const pay = async (threadId: string, more = {}) => {
    const _meta = {
      threadId,
      "io.modelcontextprotocol/protocolVersion": "2026-07-28",
      "io.modelcontextprotocol/clientCapabilities": ASKS,
    };
    const params = { name: "pay", arguments: { to: "bob" }, _meta, ...more };
    const headers = {
      ...caller,
      "mcp-protocol-version": "2026-07-28",
      "mcp-method": "tools/call",
      "mcp-name": "pay",
    };
    return (await rpc(url(), "tools/call", params, headers)).json();
  };
  const { requestState } = (await pay("one")).result;
  const retry = { requestState, inputResponses: { approval: YES } };
  expect((await pay("two", retry)).error.code).toBe(-32602);
  expect((await pay("one", retry)).result.structuredContent).toEqual({});
});

test.each([
  ["the fast path", {}],
  ["the SDK", { tasks: {} }],
])("%s hands out a session while the store is down", async (_, capabilities) => {
  await world.store({ down: true });
  const clientInfo = { name: "test", version: "1" };
  const hello = { protocolVersion: "2025-11-25", capabilities, clientInfo };
  const { headers } = await rpc(url(), "initialize", hello);
  expect(headers.get("mcp-session-id")).toMatch(/^[\da-f-]{36}$/);
});
