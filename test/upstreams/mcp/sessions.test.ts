import { randomUUID } from "node:crypto";
import { describe, expect, test, vi } from "vitest";
import { CLIENTS, connect } from "../../support/clients.ts";
import { leaveDuring } from "../../support/leave.ts";
import { text } from "./servers.ts";
import { useProxy } from "./setup.ts";

const world = useProxy();
const fresh = (more = {}) => ({
  "x-conversation-id": randomUUID(),
  "x-tenant-id": "acme",
  ...more,
});

describe.each(CLIENTS)("sessions, through the %s client", (version) => {
  const count = async (headers: object, name = "count") =>
    (await (await connect(world.url, version, headers)).call(name)).text;

  test("a conversation keeps its session, at one request a call, after one set-up", async () => {
    const headers = fresh();
    expect(await count(headers)).toBe("1");
    const before = world.servers.seen.length;
    expect(await count(headers)).toBe("2");
    expect(world.servers.seen.slice(before)).toHaveLength(1);
    expect(world.servers.seen.map(({ method }) => method)).not.toContain("GET");
    expect(world.servers.events).toEqual(["login"]);
  });

  test("no session is shared between conversations, tenants or callers", async () => {
    const headers = fresh();
    const others = [
      {},
      fresh(),
      { "x-tenant-id": "globex" },
      { authorization: "Bearer one" },
      { authorization: "Bearer two" },
    ];
    for (const other of others) expect(await count({ ...headers, ...other })).toBe("1");
  });

  test("a session that was set up for one system value does not serve another", async () => {
    const headers = fresh();
    const of = (project: string) => count({ ...headers, "x-project": project }, "scoped_count");
    expect([await of("a"), await of("b"), await of("a")]).toEqual(["1", "1", "2"]);
  });

  test("parallel first calls share one session, and each gets its own result", async () => {
    const mcp = await connect(world.url, version, fresh());
    const numbers = Array.from({ length: 20 }, (_, index) => String(index));
    const calls = numbers.map((n) =>
      mcp.call("session_reply", { result: text(n), waitMs: 200 - 10 * Number(n) }),
    );
    expect((await Promise.all(calls)).map((result) => result.text)).toEqual(numbers);
    expect(world.servers.events).toEqual(["login"]);
  });

  test("the set-up's secrets stay out of later results", async () => {
    const mcp = await connect(world.url, version, fresh());
    await mcp.call("count");
    const echo = await mcp.call("session_reply", { result: text("correct-horse session-token-1") });
    expect(echo.text).toBe("[redacted] [redacted]");
  });

  test("an expired session is replaced and set up again, and the model is told", async () => {
    const headers = fresh();
    await count(headers);
    world.servers.sessions.clear();
    expect(await count(headers)).toMatch(/^1\n.*its state was lost/);
    expect(await count(headers)).toBe("2");
    expect(world.servers.events).toEqual(["login", "login"]);
  });

  test("an idle session is closed upstream, and the next call is told", async () => {
    const headers = fresh();
    world.servers.sessions.clear();
    await count(headers, "brief_count");
    expect(world.servers.sessions.size).toBe(1);
    await vi.waitFor(() => expect(world.servers.sessions.size).toBe(0), { timeout: 10_000 });
    expect(world.servers.seen.at(-1)).toMatchObject({
      method: "DELETE",
      headers: { authorization: "Bearer upstream-key" },
    });
    expect(await count(headers, "brief_count")).toMatch(/^1\n.*its state was lost/);
    // The new session's DELETE would otherwise arrive during a later test.
    await vi.waitFor(() => expect(world.servers.sessions.size).toBe(0), { timeout: 10_000 });
  });

  test("a host must name the conversation", async () => {
    expect(await count({ "x-tenant-id": "acme" })).toContain("x-conversation-id is missing");
  });

  test("a session that nobody declared is never reused", async () => {
    expect([await count({}, "undeclared_count"), await count({}, "undeclared_count")]).toEqual([
      "1",
      "1",
    ]);
    await vi.waitFor(
      () => expect(world.servers.seen.filter(({ method }) => method === "DELETE")).toHaveLength(2),
      5000,
    );
  });
});

test.for([
  { status: 400, body: '{"error":{"code":-32000,"message":"No valid session ID provided"}}' },
  { status: 400, body: "" },
  { status: 401, body: "Unauthorized: Session not found" },
  { status: 410, body: "" },
])("a restarted server that answers %j gets a new session", async (answer) => {
  const mcp = await connect(world.url, "2.x", fresh());
  await mcp.call("count");
  world.servers.sessions.clear();
  Object.assign(world.servers.unknown, answer);
  expect((await mcp.call("count")).text).toMatch(/^1\n.*its state was lost/);
  expect((await mcp.call("count")).text).toBe("2");
});

test("without an id a caller is the conversation, and _meta may name one", async () => {
  const mcp = await connect(world.url, "2.x", { authorization: "Bearer one" });
  expect([(await mcp.call("count")).text, (await mcp.call("count")).text]).toEqual(["1", "2"]);
  const named = await mcp.client.callTool({ name: "count", _meta: { "openai/session": "chat-1" } });
  expect(named.content[0].text).toBe("1");
});

test("a session declared free of state is reused, but only by its caller", async () => {
  const call = async (key: string) =>
    (
      await (
        await connect(world.url, "2.x", { authorization: `Bearer ${key}` })
      ).call("trusting_count")
    ).text;
  expect([await call("one"), await call("one"), await call("two")]).toEqual(["1", "2", "1"]);
});

test.each(["modern", "session_reply"])(
  "when the client leaves, the call to %s is cancelled",
  async (name) => {
    const started = () => expect(world.servers.seen.at(-1)?.body).toContain("waitMs");
    await leaveDuring(world.url, { name, arguments: { waitMs: 20_000 } }, started, fresh());
    await vi.waitFor(() => expect(world.servers.events).toContain("cancelled"), {
      timeout: 10_000,
    });
  },
);

describe("with a wrong password", () => {
  const broken = useProxy({ PASSWORD: "wrong-horse" });

  test("a failed set-up shows the model nothing, ends its session and is tried again", async () => {
    const mcp = await connect(broken.url, "2.x", fresh());
    for (let round = 0; round < 2; round++)
      expect((await mcp.call("count")).text).toMatch(/^The service could not be prepared/);
    expect(broken.servers.events).toEqual(["login", "login"]);
    await vi.waitFor(() => expect(broken.servers.sessions.size).toBe(0), 5000);
    expect(broken.workers.logs.join()).toContain(
      "set-up step of session failed: Wrong: [redacted]",
    );
  });
});
