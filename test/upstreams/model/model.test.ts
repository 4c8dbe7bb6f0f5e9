import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import * as v from "valibot";
import { callMask, defineMask, env, open } from "../../../shared/index.ts";
import type { MaskError } from "../../../shared/index.ts";
import {
  model,
  modelStep,
  resolveModel,
  toolMessage,
  userMessage,
} from "../../../shared/smart/index.ts";
import type { ModelOptions, ModelRequest, ModelStep } from "../../../shared/smart/index.ts";
import { calls, PROVIDERS, startModelServer } from "../../support/model-server.ts";
import type { ModelServer } from "../../support/model-server.ts";
import { startUpstream } from "../../support/upstream.ts";

const TOOL = {
  name: "weather",
  description: "The weather.",
  inputSchema: { type: "object", properties: { city: { type: "string" } } },
};
const HELLO = { instructions: "Be brief.", messages: [userMessage("Hello")], tools: [TOOL] };

let server: ModelServer;
beforeAll(async () => void (server = await startModelServer()));
afterAll(() => server.close());

async function ask(
  vars: object,
  request: ModelRequest = HELLO,
  options: Partial<ModelOptions> = {},
) {
  const mask = defineMask({
    name: "ask",
    version: "1.0.0",
    description: "One step.",
    input: v.object({}),
    output: v.object({ step: open(v.unknown()) }),
    uses: { model: model({ labels: [], ...options }) },
  }).run(async ({ call }) => ({ step: await call.model(request) }));
  return JSON.parse(JSON.stringify((await callMask(mask, {}, { env: vars })).step)) as ModelStep;
}

const failure = (...args: Parameters<typeof ask>) =>
  ask(...args).then(
    () => expect.unreachable(),
    (error: MaskError) => error,
  );

describe.each(PROVIDERS)("%s", (provider) => {
  test("takes a step, and takes it back after a trip through JSON", async () => {
    const vars = server.vars(provider);
    server.play([
      { text: "Looking.", ...calls("weather", { city: "Oslo" }), tokens: { input: 7, output: 3 } },
      { text: "Cold." },
    ]);
    const step = await ask(vars);
    expect(step).toMatchObject({
      text: "Looking.",
      calls: [{ name: "weather", input: { city: "Oslo" } }],
      finish: "tool-calls",
      tokens: { input: 7, output: 3 },
    });
    const messages = [
      ...HELLO.messages,
      step.message,
      toolMessage([{ call: step.calls[0]!, text: "-4" }]),
    ];
    expect(await ask(vars, { ...HELLO, messages })).toMatchObject({ text: "Cold.", calls: [] });
    const sent = server.requests[1]!;
    expect(sent).toMatchObject({
      wire:
        { openai: "responses", anthropic: "messages", google: "gemini" }[provider as string] ??
        "chat",
      model: "scripted",
      key: vars.MODEL_KEY,
      instructions: "Be brief.",
      prompts: ["Hello"],
      results: ["-4"],
      tools: [{ name: "weather", schema: TOOL.inputSchema }],
    });
    expect(JSON.stringify(sent.body)).toContain("Oslo");
  });

  test("tries again after a 429", async () => {
    server.play([{ status: 429, retryAfter: 0 }, { text: "Hi." }]);
    expect((await ask(server.vars(provider))).text).toBe("Hi.");
  });

  test.for([
    [400, "rejected", 1],
    [401, "config", 1],
    [503, "status", 3],
  ] as const)("a %i is a safe prompt", async ([status, kind, requests]) => {
    const vars = server.vars(provider);
    server.play(() => ({
      status,
      retryAfter: 0,
      text: `Account 42 has the key ${vars.MODEL_KEY}`,
    }));
    const error = await failure(vars);
    expect(error).toMatchObject({
      kind,
      facts: { detail: expect.stringContaining("Account 42 has the key [redacted]") },
    });
    expect(error.message).not.toContain("Account");
    expect(server.requests).toHaveLength(requests);
  });
});

test("OpenAI is told to store nothing, and Gemini gets its signature back", async () => {
  server.play(() => calls("weather"));
  await ask(server.vars("openai"));
  expect(server.requests[0]!.body).toMatchObject({ store: false, tools: [{ strict: false }] });
  const { message, calls: made } = await ask(server.vars("google"));
  await ask(server.vars("google"), {
    messages: [...HELLO.messages, message, toolMessage([{ call: made[0]!, text: "-4" }])],
  });
  expect(server.requests[2]!.body.contents[1].parts[0].thoughtSignature).toMatch(/^signed_/);
});

test("a local server needs no key, a model's name may hold a colon, and tokens are estimated", async () => {
  server.play([{ text: "Hi.", tokens: { input: 0, output: 0 } }]);
  const { tokens } = await ask({ MODEL: "openai-compatible:qwen3:8b", MODEL_URL: server.url });
  expect(server.requests[0]).toMatchObject({ model: "qwen3:8b", key: undefined });
  expect(Math.min(tokens.input, tokens.output)).toBeGreaterThan(0);
});

test.for([
  [{ MODEL: "" }, /MODEL is not set/],
  [{ MODEL: "gpt" }, /must be provider:model, with one of openai, /],
  [{ MODEL: "constructor:x" }, /must be provider:model/],
  [{ MODEL: "anthropic:x", MODEL_KEY: "" }, /anthropic needs a key/],
  [{ MODEL: "workers-ai:x", MODEL_URL: "" }, /needs a base URL/],
  [{ MODEL_URL: "not a url" }, /must start with http/],
] as const)("the settings %j are named as the fault", async ([vars, detail]) => {
  expect(await failure({ ...server.vars(), ...vars })).toMatchObject({
    kind: "config",
    facts: { detail: expect.stringMatching(detail) },
  });
});

test("a slow model times out", async () => {
  server.play(() => new Promise(() => {}));
  expect((await failure(server.vars(), HELLO, { timeoutMs: 200 })).kind).toBe("timeout");
});

test("a redirect is not followed, a page is no answer, and an endless answer is cut off", async () => {
  const other = await startUpstream((_, response) =>
    response.writeHead(307, { location: `${server.url}/messages` }).end(),
  );
  onTestFinished(other.close);
  const vars = { ...server.vars("anthropic"), MODEL_URL: other.url };
  server.play([]);
  expect((await failure(vars)).kind).toBe("config");
  expect(server.requests).toEqual([]);
  other.reply((_, response) => response.end("<html>Sign in</html>"));
  expect((await failure(vars)).kind).toBe("response");
  other.reply(() => ({ padding: "x".repeat(9 * 2 ** 20) }));
  expect((await failure(vars)).kind).toBe("too_large");
});

test("labels are required, and the key must be a secret", () => {
  expect(() => model({} as never)).toThrow(/set `labels`/);
  expect(() => model({ labels: [], key: env("KEY") })).toThrow(/must be a secret/);
});

test("a Worker that has used up its subrequests says so, and does not ask for a retry", async () => {
  const spent = vi.spyOn(globalThis, "fetch").mockRejectedValue(new Error("Too many subrequests."));
  onTestFinished(() => spent.mockRestore());
  const resolved = await resolveModel({ model: "openai-compatible:a", baseUrl: server.url });
  await expect(modelStep(resolved, { messages: [userMessage("Hi")] })).rejects.toMatchObject({
    kind: "too_large",
    message: expect.stringContaining("more requests than one call may make"),
  });
});
