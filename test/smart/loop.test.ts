import * as v from "valibot";
import { afterAll, beforeAll, beforeEach, expect, test } from "vitest";
import { callMask, defineMask, fail, fn } from "../../shared/index.ts";
import type { Label, MaskError } from "../../shared/index.ts";
import { toTool } from "../../shared/mask/tool.ts";
import { defineLoop, model, smartMask } from "../../shared/smart/index.ts";
import { stub, testMask } from "../../shared/testing/index.ts";
import { calls, startModelServer } from "../support/model-server.ts";
import type { ModelServer, Script } from "../support/model-server.ts";

const about = (name: string) => ({ name, version: "1.0.0", description: `The tool ${name}.` });
const done: string[] = [];

function tool(name: string, effect: "read" | "write", labels: Label[] = []) {
  const act = fn({
    name,
    effect,
    labels,
    run: (n: number) => {
      done.push(`${name} ${n}`);
      if (n < 0) throw new Error("INTERNAL DETAIL");
    },
  });
  return defineMask({
    ...about(name),
    input: v.object({ n: v.number() }),
    output: v.object({ lines: v.array(v.string()) }),
    uses: { act },
  }).run(async ({ input: { n }, call, note }) => {
    if (n === 0) fail("INNER PROMPT");
    await call.act(n);
    note("INNER NOTE");
    return { lines: Array.from({ length: n }, () => "line"), hidden: "HIDDEN" };
  });
}

const [look, store] = [tool("look", "read"), tool("store", "write")];
const brain = model({ labels: [] });
const smart = (options = {}) =>
  smartMask({
    ...about("count"),
    input: v.object({ what: v.string() }),
    output: v.object({ count: v.pipe(v.number(), v.minValue(0, "Count from 0.")) }),
    model: brain,
    instructions: "Count.",
    uses: { look, store },
    ...options,
  });
const FINISH = calls("finish", { count: 2 });

let server: ModelServer;
beforeAll(async () => void (server = await startModelServer()));
afterAll(() => server.close());
beforeEach(() => void (done.length = 0));

function run(script: Script, options = {}, signal?: AbortSignal) {
  server.play(script);
  return callMask(smart(options), { what: "sheep" }, { env: server.vars(), signal });
}
const failure = (...args: Parameters<typeof run>) =>
  run(...args).then(
    () => expect.unreachable(),
    (error: MaskError) => error,
  );
const results = () => server.requests.at(-1)!.results;

test("the inner model gets the listed tools, and the caller only the answer", async () => {
  const script = [
    calls("look", { n: "1" }),
    calls("look", { n: 0 }),
    calls("look", { n: -1 }),
    calls("look", {}),
    calls("look", '{"n":'),
    calls("delete_all"),
    FINISH,
  ];
  expect(await run(script)).toEqual({ count: 2 });
  const { tools, prompts, instructions } = server.requests[0]!;
  expect([instructions, prompts]).toEqual(["Count.", ['{"what":"sheep"}']]);
  expect(tools.map(({ name }) => name)).toEqual(["look", "store", "finish", "give_up"]);
  expect(tools[0]!.schema).toEqual(toTool(look).inputSchema);
  expect(results()).toEqual([
    '{"lines":["line"],"note":"INNER NOTE"}',
    "INNER PROMPT",
    expect.stringMatching(/^This tool failed unexpectedly/),
    expect.stringMatching(/^Fix these arguments.*\n- n: required/),
    "The arguments must be one complete JSON object.",
    "There is no such tool. Use one of: look, store, finish, give_up.",
  ]);
});

test("a large result is cut to the loop's budget", async () => {
  await run([calls("look", { n: 5000 }), FINISH], { limits: { result: 1000 } });
  expect(results()[0]!.length).toBeLessThanOrEqual(1000);
  expect(results()[0]).toContain("Cut to fit");
});

test("a bad, early or merely spoken answer is sent back", async () => {
  const early = { calls: [{ name: "look", input: { n: 1 } }, ...FINISH.calls!] };
  expect(await run([calls("finish", { count: -1 }), early, { text: "Two." }, {}, FINISH])).toEqual({
    count: 2,
  });
  expect(results()[0]).toContain("count: Count from 0.");
  expect(results()[2]).toContain("call finish alone");
  expect(server.requests[3]!.prompts[1]).toContain("Call one of");
});

test("a transform in the output runs once", async () => {
  const output = v.object({
    count: v.pipe(
      v.number(),
      v.transform((n) => n * 2),
      v.number(),
    ),
  });
  expect(await run([FINISH], { output })).toEqual({ count: 4 });
});

test("giving up tells the reason and nothing else", async () => {
  const { message } = await failure([
    calls("look", { n: 1 }),
    calls("give_up"),
    calls("give_up", { reason: "No field." }),
  ]);
  expect(message).toBe("Could not do this: No field.");
});

test.for([
  [{ steps: 3 }, "3 steps", 3],
  [{ tokens: 2000 }, "2000 tokens", 2],
] as const)("the limit %j stops it", async ([limits, named, requests]) => {
  const again = () => ({ ...calls("look", { n: 0 }), tokens: { input: 900, output: 50 } });
  const { message } = await failure(again, { limits, stuck: "Name the field." });
  expect(message).toBe(`Stopped at the limit of ${named}, with no answer. Name the field.`);
  expect(server.requests).toHaveLength(requests);
});

test("the time limit stops a request in flight", async () => {
  const { message } = await failure(
    (_, index) => (index === 0 ? calls("look", { n: 1 }) : new Promise(() => {})),
    { limits: { timeMs: 500 } },
  );
  expect(message).toContain("limit of 0.5 seconds");
});

test("a step runs at most eight calls, and a cancelled loop no more", async () => {
  await run([
    { calls: Array.from({ length: 20 }, () => ({ name: "look", input: { n: 1 } })) },
    FINISH,
  ]);
  expect([done.length, results().length]).toEqual([8, 20]);
  const leave = new AbortController();
  const error = await failure(() => (leave.abort(), calls("store", { n: 1 })), {}, leave.signal);
  expect([error.kind, done.length]).toEqual(["cancelled", 8]);
});

test("writes are told, whether it succeeds or not", async () => {
  expect(await run([calls("store", { n: 1 }), FINISH])).toEqual({
    count: 2,
    note: "Changes were made on the way by: store.",
  });
  expect((await run([calls("store", { n: -1 }), FINISH])).note).toContain("store (perhaps)");
  expect(results()[0]).toContain("may have taken effect");
  expect(await run([calls("store", { n: 0 }), FINISH])).toEqual({ count: 2 });
  const error = await failure([calls("store", { n: 1 }), { status: 400 }]);
  expect(error).toMatchObject({
    facts: { uncertain: true },
    message: expect.stringContaining("by: store."),
  });
});

test("a call from an answer that was cut off is not run", async () => {
  server.play([calls("store", { n: 1 }), FINISH]);
  const cut = stub(brain, async (input) => {
    const step = await brain.invoke(input, { env: server.vars() } as never);
    return server.requests.length === 1 ? { ...step, finish: "length" as const } : step;
  });
  const { output, calls: made } = await testMask(smart(), { what: "sheep" }, { stubs: [cut] });
  expect([output, made.length]).toEqual([{ count: 2 }, 2]);
  expect(results()[0]).toContain("cut off");
});

test("a taint refusal ends it", async () => {
  const [inbox, post] = [
    tool("inbox", "read", ["private", "untrusted"]),
    tool("post", "write", ["egress"]),
  ];
  const mask = smart({ uses: { inbox, post } });
  expect(mask.labels).toEqual(["private", "untrusted", "egress"]);
  server.play([calls("inbox", { n: 1 }), calls("post", { n: 1 }), FINISH]);
  const stubs = [
    stub(brain, (input) => brain.invoke(input, { env: server.vars() } as never)),
    ...[inbox, post].map((one) => stub(one.uses.act, () => void done.push(one.name))),
  ];
  const { error } = await testMask(mask, { what: "sheep" }, { stubs });
  expect([error?.kind, done, server.requests.length]).toEqual(["tainted", ["inbox"], 2]);
});

test("a loop that could not work fails at construction", () => {
  const pay = defineMask({
    ...about("pay"),
    input: v.object({}),
    output: v.object({}),
    confirm: "Pay?",
  }).run(() => ({}));
  expect(() => smart({ uses: { pay }, confirm: "Count?" })).toThrow(
    /uses pay, which needs approval/,
  );
  expect(() => smart({ uses: { raw: look.uses.act } })).toThrow(/must be a mask/);
  expect(() => smart({ uses: { end: tool("finish", "read") } })).toThrow(/is taken/);
  expect(() => smart({ limits: { steps: Infinity } })).toThrow(/limits.steps/);
  expect(() => smart({ endsWith: "none" })).toThrow(/endsWith/);
});

test("`check` also holds for the result that `endsWith` makes the answer", async () => {
  const check = ({ lines }: { lines: string[] }) => (lines.length < 2 ? "Too few." : undefined);
  const options = {
    output: v.object({ lines: v.array(v.string()) }),
    endsWith: "store",
    task: () => ({ prompt: "Count.", check }),
  };
  const answer = await run([calls("store", { n: 1 }), calls("store", { n: 2 })], options);
  expect(answer).toMatchObject({ lines: ["line", "line"] });
  expect(results()).toEqual([expect.stringMatching(/^\{"lines":\["line"\].*\nToo few\.$/)]);
});

test("an `endsWith` write that may have happened is not tried again", async () => {
  const options = { output: v.object({ lines: v.array(v.string()) }), endsWith: "store" };
  const script = [calls("store", { n: 0 }), calls("store", { n: -1 }), calls("store", { n: 1 })];
  const { message } = await failure(script, options);
  expect(message).toMatch(/store \(perhaps\).*may have taken effect/);
  expect(done).toEqual(["store -1"]);
});

test("a fixed argument that no tool has stops the loop before it starts", async () => {
  const loop = defineLoop({
    model: brain,
    instructions: "Count.",
    uses: { look },
    output: v.object({}),
  });
  const mask = defineMask({
    ...about("m"),
    input: v.object({}),
    output: v.object({}),
    uses: loop.uses,
  }).run((context) => loop.run(context, { prompt: "Go.", fixed: { m: 1 } }));
  await expect(callMask(mask, {}, { env: server.vars() })).rejects.toMatchObject({
    facts: { detail: "No tool of the loop has the fixed argument m." },
  });
});
