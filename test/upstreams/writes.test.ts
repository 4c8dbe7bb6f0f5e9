import { createMcpHandler, ProtocolError, Server } from "@modelcontextprotocol/server";
import * as fc from "fast-check";
import { binding, combine, defineMask, fail, fn, http, MaskError, narrow, serve } from "toolmask";
import type { Mask, Operation } from "toolmask";
import { mcp } from "toolmask/mcp";
import * as v from "valibot";
import { expect, test, vi } from "vitest";

const WARNING = /may have taken effect/;
const LONG = "The upstream said a great deal. ".repeat(2000);

/** What an upstream does with one request. It calls `write` if it carries the request out. */
type Behaviour<Answer> = (write: () => void) => Answer | Promise<Answer>;

const after =
  <Answer>(answer: () => Answer | Promise<Answer>): Behaviour<Answer> =>
  (write) => (write(), answer());
const never = () => new Promise<never>(() => {});
const thrown = (error: unknown) => (): never => {
  throw error;
};
const reply =
  (status: number, body = "", headers = {}) =>
  () =>
    new Response(body, { status, headers: { "retry-after": "0", ...headers } });
const stream = (end: (controller: ReadableStreamDefaultController) => void, type: string) => () =>
  new Response(new ReadableStream({ pull: end }), { headers: { "content-type": type } });

const TRANSPORT: Record<string, Behaviour<Response>> = {
  400: reply(400),
  401: reply(401),
  404: reply(404),
  429: reply(429),
  "503 before": reply(503),
  "408 after": after(reply(408)),
  "500 after": after(reply(500)),
  "504 after": after(reply(504)),
  "302 after": after(reply(302, "", { location: "/done" })),
  "303 after": after(reply(303, "", { location: "/done" })),
  "reset after": after(thrown(new TypeError("Network connection lost."))),
  "silent after": after(never),
  "page after": after(reply(200, "<html>")),
  "cut JSON after": after(reply(200, '{"id":', { "content-type": "application/json" })),
  "huge after": after(reply(200, " ".repeat(200_000), { "content-type": "application/json" })),
  "undecodable after": after(reply(200, "{}", { "content-type": "application/json; charset=x" })),
  "broken body after": after(stream((body) => body.error(new Error("reset")), "application/json")),
  "empty stream after": after(stream((body) => body.close(), "text/event-stream")),
};

const HTTP: Record<string, Behaviour<Response>> = {
  ...TRANSPORT,
  ok: after(reply(200, '{"id":1}')),
  refused: reply(200, '{"ok":false,"error":"no_such_channel"}'),
  "own fault after": after(reply(200, '{"ok":false,"error":"internal_error"}')),
  "GraphQL errors after": after(reply(200, '{"errors":[{"message":"x"}],"data":null}')),
  "other shape after": after(reply(200, '{"id":"x"}')),
  "other fields after": after(reply(200, '{"message":"Created"}')),
};

const TOOL: Record<string, Behaviour<object>> = {
  ok: after(() => ({ content: [] })),
  "bad arguments": thrown(new ProtocolError(-32602, "Invalid params")),
  "crash after": after(thrown(new Error("crashed"))),
  "own code after": after(thrown(new ProtocolError(-32000, "Connection closed"))),
  "error result after": after(() => ({ content: [{ type: "text", text: LONG }], isError: true })),
};

const FUNCTION: Record<string, Behaviour<unknown>> = {
  ok: after(() => ({})),
  refused: () => fail("There is no such flag."),
  "throw after": after(thrown(new Error("crashed"))),
  "throw of text after": after(thrown("crashed")),
  "another mask's error after": after(thrown(new MaskError("status", { uncertain: false }))),
  "silent after": after(never),
};

interface Step {
  kind: "post" | "put" | "mcp" | "fn";
  /** The names of its behaviours, one for each request. */
  script: string[];
  optional: boolean;
}

const connection = { labels: [], timeoutMs: 150, maxBytes: 100_000 };
const lock = { format: 1, tools: { save: { inputSchema: { type: "object" } } } } as const;

function operation({ kind, script }: Step, name: string, env: Env, write: () => void): Operation {
  let asked = 0;
  const next = () => script[Math.min(asked++, script.length - 1)]!;
  if (kind === "fn")
    return fn({ ...connection, name, effect: "write", run: () => FUNCTION[next()]!(write) });
  const [url, through] = ["https://upstream.invalid", { name, binding: binding<never>(name) }];
  if (kind !== "mcp") {
    env[name] = {
      fetch: async (_: string, { method }: RequestInit) =>
        method === "GET" ? reply(404)() : HTTP[next()]!(write),
    };
    const response = v.object({ id: v.optional(v.number()) });
    return http({ ...connection, ...through, baseUrl: url })[kind]("/", { response });
  }
  let behaviour = "";
  const handler = createMcpHandler(() => {
    const server = new Server({ name, version: "1.0.0" }, { capabilities: { tools: {} } });
    server.setRequestHandler("tools/call", async () => (await TOOL[behaviour]!(write)) as never);
    return server;
  });
  env[name] = {
    async fetch(target: string, init: RequestInit) {
      const request = new Request(target, init);
      if (request.headers.get("mcp-method") !== "tools/call") return handler.fetch(request);
      return TRANSPORT[(behaviour = next())]?.(write) ?? handler.fetch(request);
    },
  };
  return mcp({ ...connection, ...through, url, lock }).tools.save;
}

const ENDINGS = {
  done: () => ({ text: "Done." }),
  fails: () => fail("Nothing was found."),
  "fails at length": () => fail(LONG),
  throws: thrown(new Error("bug")),
  "wrong output": () => ({ text: 1 as never }),
  "cannot be rendered": () => ({ text: "unrenderable" }),
};

interface Scenario {
  steps: Step[];
  shape: "code" | "narrowed" | "in order" | "parallel";
  ending: keyof typeof ENDINGS;
  reworded: boolean;
  budget: number;
  progress: boolean;
}

type Env = Record<string, unknown>;
const base = { version: "1.0.0", description: "Writes.", input: v.object({}) };

function compose(scenario: Scenario, env: Env, write: () => void): Mask {
  const { steps, shape, ending, reworded, budget } = scenario;
  const masks = steps.map((step, index) =>
    defineMask({
      ...base,
      name: `step_${index}`,
      output: v.object({}),
      uses: { save: operation(step, `UPSTREAM_${index}`, env, write) as Operation<object> },
      errors: reworded ? { save: { default: "That did not work." } } : {},
    }).run(async ({ call }) => (await call.save({}), {})),
  );
  const uses = Object.fromEntries(masks.map((mask) => [mask.name, mask]));
  const head = { name: "write", description: "Writes.", budget };
  if (shape === "in order" || shape === "parallel") {
    const list = masks.map(({ name }, at) => ({ name, mask: name, optional: steps[at]!.optional }));
    return combine({ ...head, parallel: shape === "parallel", steps: list }, uses);
  }
  const inCode = defineMask({
    ...base,
    ...head,
    output: v.object({ text: v.string() }),
    uses,
    render: ({ text }) => (text === "unrenderable" ? thrown(new Error("bug"))() : text),
  }).run(async ({ call }) => {
    for (const { name } of masks) await call[name]!({});
    return ENDINGS[ending]();
  });
  return shape === "code" ? inCode : narrow(inCode, head);
}

/** What a client reads after one call, and how many writes took place. */
async function play(scenario: Scenario) {
  let writes = 0;
  const env: Env = {};
  const worker = serve({ masks: [compose(scenario, env, () => writes++)], auth: "public" });
  const params = { name: "write", _meta: scenario.progress ? { progressToken: 1 } : {} };
  const request = new Request("http://127.0.0.1/mcp", {
    method: "POST",
    headers: {
      accept: "application/json, text/event-stream",
      "content-type": "application/json",
      "mcp-protocol-version": "2025-11-25",
    },
    body: JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params }),
  });
  const body = await (await worker.fetch(request, env)).text();
  const { result } = JSON.parse(body.match(/\{.*\}/g)!.at(-1)!);
  const text: string = result.content.map((block: { text: string }) => block.text).join("\n");
  return { writes, text, failed: result.isError === true || / failed: /.test(text) };
}

const NAMES = {
  post: Object.keys(HTTP),
  put: Object.keys(HTTP),
  mcp: Object.keys({ ...TRANSPORT, ...TOOL }),
  fn: Object.keys(FUNCTION),
};
const KINDS = Object.keys(NAMES) as Step["kind"][];
const alone = (kind: Step["kind"], ...script: string[]): Scenario => ({
  steps: [{ kind, script, optional: false }],
  shape: "code",
  ending: "done",
  reworded: false,
  budget: 2000,
  progress: false,
});

const step = fc.constantFrom(...KINDS).chain((kind) =>
  fc.record({
    kind: fc.constant(kind),
    script: fc.array(fc.oneof(fc.constant("ok"), fc.constantFrom(...NAMES[kind])), {
      minLength: 1,
      maxLength: 3,
    }),
    optional: fc.boolean(),
  }),
);
const scenarios = fc.record<Scenario>({
  steps: fc.array(step, { minLength: 1, maxLength: 3 }),
  shape: fc.constantFrom("code", "narrowed", "in order", "parallel"),
  ending: fc.constantFrom(...(Object.keys(ENDINGS) as Scenario["ending"][])),
  reworded: fc.boolean(),
  budget: fc.constantFrom(500, 2000, 40_000),
  progress: fc.boolean(),
});

vi.spyOn(console, "log").mockImplementation(() => {});

test("a failure never denies a write that happened", async () => {
  const examples = [
    ...KINDS.flatMap((kind) => NAMES[kind].map((name) => alone(kind, name))),
    alone("put", "504 after", "404"),
  ];
  let doubtful = 0;
  await fc.assert(
    fc.asyncProperty(scenarios, async (scenario) => {
      const { writes, failed, text } = await play(scenario);
      if (!failed || writes === 0) return true;
      doubtful++;
      return WARNING.test(text);
    }),
    { seed: 1, numRuns: 300, examples: examples.map((one): [Scenario] => [one]) },
  );
  expect(doubtful).toBeGreaterThan(150);
});

test.for([
  ["post", "400"],
  ["post", "refused"],
  ["put", "429"],
  ["mcp", "401"],
  ["mcp", "bad arguments"],
  ["fn", "refused"],
] as const)("a plain refusal (%s, %s) raises no doubt", async ([kind, name]) => {
  const { writes, failed, text } = await play(alone(kind, name));
  expect({ writes, failed }).toEqual({ writes: 0, failed: true });
  expect(text).not.toMatch(WARNING);
});
