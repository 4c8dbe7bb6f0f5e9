import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { connect, HOST_KEYS } from "../../support/clients.ts";
import { startWorkers } from "../../support/workers.ts";
import { allEnded, eventually, SERVER } from "./support.ts";
import { startToolmask, tempProject, toolmask, write } from "../project.ts";

vi.setConfig({ testTimeout: 120_000 });

const entry = (name: string) => `
  import { serve } from "toolmask";
  import { curate } from "toolmask/mcp";
  import { conversations } from "toolmask/state";
  import { toy } from "./masks/toy.ts";
  export { ConversationObject } from "toolmask/state";
  export default serve({ name: "${name}", masks: curate(toy), state: conversations() });`;

const upstream = (more = "") => `
  import { bearer, env, secret } from "toolmask";
  import { mcp } from "toolmask/mcp";
  import lock from "./toy.lock.ts";
  export const toy = mcp({
    name: "toy", lock, labels: [], url: env("TOY_URL"), auth: bearer(secret("TOY_KEY")),
    stdio: { command: "node", args: [${JSON.stringify(SERVER)}], env: { STARTS: env("STARTS") } },
    ${more}
  });`;

async function project(more = "") {
  const root = tempProject({
    "wrangler.toml": `compatibility_date = "2026-12-01"
      [env.toy]
      name = "toy"
      main = "toy.ts"
      vars = { STARTS = "starts" }
      durable_objects = { bindings = [{ name = "CONVERSATIONS", class_name = "ConversationObject" }] }
      migrations = [{ tag = "v1", new_sqlite_classes = ["ConversationObject"] }]`,
    "toy.ts": entry("first"),
    "masks/toy.ts": upstream(more),
  });
  expect(await toolmask(root, ["pin"], { STARTS: "pin-starts" })).toMatchObject({
    code: 0,
    stderr: "",
  });
  const pids = readFileSync(join(root, "pin-starts"), "utf8").trim().split("\n").map(Number);
  expect(pids).toHaveLength(1);
  await allEnded(...pids);
  const call = async (tool: string, ...words: string[]) => {
    const { stdout, stderr, code } = await toolmask(root, ["call", "toy", tool, ...words]);
    expect(code, stdout + stderr).toBe(0);
    return JSON.parse(stdout);
  };
  return { root, call };
}

test("dev starts a process when needed, keeps it over a reload, and leaves nothing behind", async () => {
  const { root, call } = await project();
  const dev = startToolmask(root, ["dev", "--port", "0"]);
  await dev.until(/Ready/);
  // The checker's findings come a moment later, and no warning may come before them.
  await dev.until(/^toy\.ts:\d+: error \[description\]/, "stderr");
  expect(existsSync(join(root, "starts"))).toBe(false);
  const { pid } = await call("state");
  const browser = await call("launch");
  write(root, { "toy.ts": entry("second") });
  await dev.until(/Reloaded/);
  expect(await call("state")).toMatchObject({ pid, count: 2 });
  const other = await call("state", "-H", "x-conversation-id: other");
  expect(other.count).toBe(1);
  await dev.stop("SIGINT");
  await allEnded(pid, browser, other.pid);
  await allEnded(await call("launch"));
});

test.for([true, false])("a Worker's timeout cancels the call (stateful: %s)", async (stateful) => {
  const { root } = await project(`stateful: ${stateful}, tools: { hang: { timeoutMs: 1000 } }`);
  const config = join(root, "wrangler.toml");
  const workers = await startWorkers({ config, vars: { TOOLMASK_API_KEYS: HOST_KEYS } });
  onTestFinished(workers.close);
  const { call, close } = await connect(workers.url("toy"), "2.x", { "x-conversation-id": "one" });
  onTestFinished(close);
  const onprogress = vi.fn();
  expect((await call("echo", { text: "a" }, { onprogress })).text).toBe('"a"');
  expect(onprogress).toHaveBeenCalledWith(expect.objectContaining({ message: "a" }));
  expect((await call("hang", { text: "b" })).isError).toBe(true);
  await eventually(async () =>
    expect(JSON.parse((await call("state")).text).cancelled).toEqual(["b"]),
  );
  expect(readFileSync(join(root, "starts"), "utf8")).toMatch(/^\d+\n$/);
});

test("bridge needs a key, and ends its processes with itself", async () => {
  const root = tempProject({});
  const words = ["bridge", "--port", "0", "--env", "TOKEN", "--", "node", SERVER, "--flag"];
  for (const TOOLMASK_BRIDGE_KEY of ["", "short"]) {
    const { code, stderr } = await toolmask(root, words, { TOOLMASK_BRIDGE_KEY });
    expect([code, stderr]).toEqual([1, expect.stringContaining("Set TOOLMASK_BRIDGE_KEY")]);
  }
  const key = "k".repeat(32);
  const bridge = startToolmask(root, words, { TOOLMASK_BRIDGE_KEY: key, TOKEN: "passed on" });
  const [url] = await bridge.until(/http:\/\/127\.0\.0\.1:\d+\/mcp/);
  const { call, close } = await connect(url, "1.x", { authorization: `Bearer ${key}` });
  const { pid, env, args } = JSON.parse((await call("state")).text);
  expect([env.TOKEN, env.TOOLMASK_BRIDGE_KEY, args]).toEqual(["[redacted]", undefined, ["--flag"]]);
  const browser = Number((await call("launch")).text);
  await close();
  await bridge.stop();
  await allEnded(pid, browser);
});

test("pin names a command that is missing", async () => {
  const root = tempProject({
    "wrangler.toml": "",
    "masks/toy.ts": upstream('stdio: { command: "no-such-server" }'),
  });
  const { code, stderr } = await toolmask(root, ["pin"]);
  expect([code, stderr]).toEqual([
    1,
    expect.stringMatching(/^error: toy: The command "no-such-server" is not in/),
  ]);
  expect(existsSync(join(root, "masks/toy.lock.ts"))).toBe(false);
});
