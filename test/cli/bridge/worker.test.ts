import { expect, onTestFinished, test } from "vitest";
import { localBridges } from "../../../cli/bridge/local.ts";
import type { LoadedWorker } from "../../../cli/project/load.ts";
import { bearer, callMask, env, narrow, secret } from "../../../shared/index.ts";
import { callFailure, runCall, UNCERTAIN } from "../../../shared/mask/pipeline.ts";
import type { ToolResult } from "../../../shared/mask/result.ts";
import { mcp, resultText } from "../../../shared/mcp.ts";
import { hostCall } from "../../../shared/server/call-mask.ts";
import { SERVER } from "./support.ts";

const tool = { inputSchema: { type: "object", properties: { text: { type: "string" } } } } as const;
const numbers = { ...tool, outputSchema: { type: "object" } } as const;
const tools = {
  state: tool,
  echo: tool,
  crash: tool,
  quote: tool,
  flood: tool,
  many: tool,
  numbers,
};
const common = { name: "my-toy", lock: { format: 1, tools }, labels: [], stateful: false } as const;
const ADDRESS = { url: env("TOY_URL"), auth: bearer(secret("TOY_KEY")) };
const SECRETS = { TOKEN: 'hunter2"é-hunter2', FLAG: "flag-secret-1" };

/** As when deployed, only the bridge has the server's secrets. */
async function bridged(serverEnv = {}, address: object = ADDRESS) {
  const stdio = {
    command: "node",
    args: [SERVER, secret("FLAG")],
    env: { TOKEN: secret("TOKEN"), ...serverEnv },
  };
  const toy = mcp({ ...common, ...address, stdio });
  const logs: string[] = [];
  const bridges = localBridges((line) => logs.push(line));
  onTestFinished(() => bridges.close());
  const worker = { name: "w", config: { vars: {} }, served: { masks: [narrow(toy.tools.state)] } };
  const vars = await bridges.open(process.cwd(), worker as unknown as LoadedWorker, SECRETS);
  const progress: unknown[] = [];
  const call = async (name: keyof typeof tools, text?: string) => {
    const mask = narrow(toy.tools[name]);
    const made = hostCall(mask, { env: vars });
    made.progress = (step) => progress.push(step.message);
    const { output } = await runCall(mask, { text }, made).catch((thrown: unknown) => {
      throw callFailure(thrown, made);
    });
    return output as ToolResult;
  };
  return { toy, call, logs, progress, vars };
}

test("a server's secrets stay out of its results, errors and progress", async () => {
  const { call, progress } = await bridged();
  const state = JSON.parse(resultText(await call("state")));
  expect([state.env.TOKEN, state.args]).toEqual(["[redacted]", ["[redacted]"]]);
  await expect(call("quote")).rejects.toThrow(/^Bad key \[redacted\] /);
  expect(progress).toEqual(["Trying [redacted]"]);
});

test("a Worker that holds a server's secrets knows them, and does not need them", async () => {
  const { toy, vars } = await bridged();
  const mask = narrow(toy.tools.echo);
  expect(mask.needs).toContainEqual({ kind: "secret", name: "FLAG", optional: true });
  expect(resultText(await callMask(mask, { text: "hi" }, { env: vars }))).toBe('"hi"');
});

test("a crash in a write with progress may have written, and its log quotes no argument", async () => {
  const { call, logs } = await bridged({ LOG_REQUESTS: "stderr" });
  await call("echo", "password-of-a-set-up");
  const error = await call("crash").catch((thrown: Error) => thrown.message);
  expect(error).toContain(UNCERTAIN);
  expect(error).not.toContain("Check the arguments");
  expect(logs.join()).toContain("out of memory near [redacted]");
  expect(logs.join()).not.toContain("password-of");
});

test.for([
  { NOISE: "Downloading... " },
  { NOISE: '10%\r{"half": 50%}\r\u001b[2K{"level":"info"}' },
  { LOG_REQUESTS: "stdout" },
])("a server that also prints to stdout works: %j", { timeout: 10_000 }, async (serverEnv) => {
  const { call } = await bridged(serverEnv);
  expect(resultText(await call("echo", "a\u2028b"))).toBe('"a\u2028b"');
});

test("output without end stops the server, with the cause", async () => {
  const { call, logs } = await bridged();
  await expect(call("flood")).rejects.toThrow(UNCERTAIN);
  expect(logs.join()).toMatch(/cannot be read.*over 64 MiB/s);
});

test("an answer of too many values is refused, and the server lives on", async () => {
  const { call, logs } = await bridged();
  await expect(call("many")).rejects.toThrow("Ask for less");
  expect(logs).toEqual([]);
});

test("the bridge rounds no number", async () => {
  const { call } = await bridged();
  expect((await call("numbers")).structuredContent).toEqual({
    id: "9007199254740993",
    kg: 5.97e24,
  });
});

test("a stdio server needs no url or auth", async () => {
  const { call, vars } = await bridged({}, {});
  expect(Object.keys(vars)).toEqual(["MY_TOY_BRIDGE_URL", "MY_TOY_BRIDGE_KEY"]);
  expect(resultText(await call("echo", "hi"))).toBe('"hi"');
  expect(() => mcp(common)).toThrow("mcp my-toy: set `url`, or `stdio`");
});
