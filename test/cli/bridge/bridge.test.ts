import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { startBridge } from "../../../cli/bridge/bridge.ts";
import { resolveLaunch } from "../../../cli/bridge/launch.ts";
import { env, secret } from "../../../shared/index.ts";
import { CLIENTS, connect, HOST_KEY, rpc } from "../../support/clients.ts";
import { allEnded, eventually, isAlive, SERVER } from "./support.ts";
import { tempProject } from "../project.ts";

const HELLO = {
  protocolVersion: "2025-11-25",
  capabilities: {},
  clientInfo: { name: "t", version: "1" },
};

async function open(options = {}, stdio = {}) {
  const root = tempProject({});
  const STARTS = join(root, "starts");
  const logs: string[] = [];
  const spec = {
    command: "node",
    args: [SERVER, env("WORD", "$HOME; echo *")],
    env: { STARTS, TOKEN: secret("SERVER_TOKEN") },
    ...stdio,
  };
  const { url, close } = await startBridge({
    key: HOST_KEY,
    stateful: true,
    launch: () => resolveLaunch(root, spec, { SERVER_TOKEN: "hunter2-hunter2" }),
    log: (line) => logs.push(line),
    ...options,
  });
  onTestFinished(close);
  const starts = () => (existsSync(STARTS) ? readFileSync(STARTS, "utf8").trim().split("\n") : []);
  /** A caller whose every request has the id 1. */
  async function caller() {
    const id = (await rpc(url, "initialize", HELLO)).headers.get("mcp-session-id");
    const headers = id ? { "mcp-session-id": id } : {};
    const send = (name: string, args = {}, init = {}) =>
      rpc(url, "tools/call", { name, arguments: args }, headers, init);
    const call = async (name: string, args = {}) =>
      JSON.parse((await (await send(name, args)).json()).result.content[0].text);
    return {
      id,
      send,
      call,
      end: () => rpc(url, "", {}, headers, { method: "DELETE", body: null }),
    };
  }
  return { url, close, logs, starts, caller };
}

test.for(CLIENTS)("client %s gets one process, progress and cancellation", async (version) => {
  const { url, starts } = await open();
  expect(starts()).toEqual([]);
  const { call, close } = await connect(url, version);
  onTestFinished(close);
  const state = async () => JSON.parse((await call("state")).text);
  const onprogress = vi.fn();
  expect((await call("echo", { text: "é", ms: 50 }, { onprogress })).text).toBe('"é"');
  expect(onprogress).toHaveBeenCalledExactlyOnceWith({ progress: 1, message: "é" });

  const stop = new AbortController();
  const hung = call("hang", { text: "a" }, { signal: stop.signal }).catch(() => {});
  await eventually(async () => expect((await state()).waiting).toEqual(["a"]));
  stop.abort();
  await hung;
  await eventually(async () => expect((await state()).cancelled).toEqual(["a"]));
  expect(starts()).toHaveLength(1);
});

test("a session has its own process, which DELETE ends with its descendants", async () => {
  const { caller } = await open();
  const [a, b] = await Promise.all([caller(), caller()]);
  const [pid, browser, other] = await Promise.all([
    a.call("state"),
    a.call("launch"),
    b.call("state"),
  ]);
  expect(pid.pid).not.toBe(other.pid);
  expect(isAlive(browser)).toBe(true);
  expect((await a.end()).status).toBe(200);
  await allEnded(pid.pid, browser);
  expect((await a.send("state")).status).toBe(404);
  expect((await b.call("state")).count).toBe(2);
});

test("an idle session ends, but not in the middle of a call", async () => {
  const { caller, starts } = await open({ idleMs: 1000 });
  const a = await caller();
  expect(await a.call("echo", { text: "slow", ms: 1500 })).toBe("slow");
  await allEnded(Number(starts()[0]));
  expect((await a.send("state")).status).toBe(404);
});

test("sessions are bounded, also when they open at once", async () => {
  const { caller, starts, url } = await open({ maxSessions: 2 });
  const opened = (await Promise.all([caller(), caller(), caller(), caller()])).filter(
    ({ id }) => id,
  );
  expect([opened.length, starts().length]).toEqual([2, 2]);
  expect((await rpc(url, "initialize", HELLO)).status).toBe(503);
  await opened[0]!.end();
  expect((await caller()).id).toBeTruthy();
});

test("callers of a shared process never cross, though their ids are equal", async () => {
  const { caller, starts, url } = await open({ stateful: false });
  const callers = await Promise.all([caller(), caller(), caller(), caller()]);
  expect(callers.map(({ id }) => id)).toEqual([null, null, null, null]);
  const echoes = callers.map(({ call }, n) => call("echo", { text: n, ms: 200 - 50 * n }));
  expect(await Promise.all(echoes)).toEqual([0, 1, 2, 3]);

  const streams = ["x", "y"].map(async (text) => {
    const params = { name: "echo", arguments: { text, ms: 50 }, _meta: { progressToken: 7 } };
    return (await (await rpc(url, "tools/call", params)).text()).match(/"message":"."/g);
  });
  expect(await Promise.all(streams)).toEqual([['"message":"x"'], ['"message":"y"']]);

  const { call, send } = callers[0]!;
  const stop = new AbortController();
  void send("hang", { text: "left" }, { signal: stop.signal }).catch(() => {});
  void send("hang", { text: "stays" }).catch(() => {});
  await eventually(async () => expect((await call("state")).waiting).toHaveLength(2));
  stop.abort();
  await eventually(async () => expect((await call("state")).cancelled).toEqual(["left"]));
  expect(starts()).toHaveLength(1);
});

test("the bridge answers a server's ping, and declines its other requests", async () => {
  const { call } = await (await open()).caller();
  expect(await call("ask", { text: "ping" })).toMatchObject({ result: {} });
  expect(await call("ask", { text: "roots/list" })).toMatchObject({ error: { code: -32601 } });
});

test("a process gets its own settings and little else, with no shell between", async () => {
  vi.stubEnv("CLOUD_PASSWORD", "not for children");
  onTestFinished(() => void vi.unstubAllEnvs());
  const state = await (await (await open()).caller()).call("state");
  expect(state.args).toEqual(["$HOME; echo *"]);
  expect(state.env.TOKEN).toBe("[redacted]");
  expect(state.env).not.toHaveProperty("CLOUD_PASSWORD");
});

test.for([true, false])(
  "a crash is told in the log, without secrets (stateful: %s)",
  async (stateful) => {
    const { caller, logs } = await open({ stateful });
    const { send } = await caller();
    // Not 404, which would have the call repeated.
    expect((await send("crash")).status).toBe(502);
    expect(logs).toEqual([
      expect.stringMatching(/"node" ended with exit code 3\. It wrote:\n.*out of memory/s),
    ]);
    expect(logs[0]).not.toContain("hunter2");
    expect(logs[0]).not.toContain("\u001b");
    expect((await send("state")).status).toBe(stateful ? 404 : 200);
  },
);

test.for([
  [{ command: "no-such-server" }, /"no-such-server" is not in node_modules\/.bin or on PATH/],
  [
    { args: ["-e", "console.error('bad flag'); process.exit(2)"] },
    /exit code 2\. It wrote:\nbad flag/,
  ],
  [{ cwd: "nowhere" }, /folder to run "node" in is missing/],
  [{ env: { A: secret("UNSET_SECRET") } }, /The secret UNSET_SECRET is not set/],
] as const)("a server that cannot start says why: %j", async ([stdio, message]) => {
  const { url, logs } = await open({ maxSessions: 1 }, stdio);
  for (const _ of [1, 2]) expect((await rpc(url, "initialize", HELLO)).status).toBe(502);
  expect(logs[0]).toMatch(message);
});

test("bad requests are refused before any process starts", async () => {
  const { url, starts } = await open();
  const status = async (headers = {}, init = {}, method = "initialize") =>
    (await rpc(url, method, HELLO, headers, init)).status;
  expect(await status({ authorization: "" })).toBe(401);
  expect(await status({ authorization: `Bearer ${HOST_KEY}x` })).toBe(401);
  expect(await status({ origin: "https://app.example" })).toBe(403);
  expect(await status({}, { method: "GET", body: null })).toBe(405);
  for (const body of [
    "{",
    "null",
    "[]",
    '{"jsonrpc":"2.0","id":1,"method":"initialize","params":1}',
  ])
    expect(await status({}, { body })).toBe(400);
  expect(await status({}, {}, "server/discover")).toBe(400);
  expect(await status({}, {}, "tools/list")).toBe(400);
  expect(await status({ "mcp-session-id": "unknown" }, {}, "tools/list")).toBe(404);
  expect(await status({}, { body: " ".repeat(17 * 1024 * 1024) })).toBe(413);
  expect(starts()).toEqual([]);
});
