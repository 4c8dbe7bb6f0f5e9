import { readFileSync } from "node:fs";
import { afterAll, beforeAll, expect, test } from "vitest";
import { runEvals } from "../../../cli/eval/run.ts";
import type { RunOptions } from "../../../cli/eval/run.ts";
import { summarise } from "../../../cli/eval/summary.ts";
import { parsePack } from "../../../shared/evals/index.ts";
import { resolveModel } from "../../../shared/upstreams/model/providers.ts";
import { checkout } from "../project.ts";
import { HOST_KEY, HOST_KEYS } from "../../support/clients.ts";
import { calls, PROVIDERS, startModelServer } from "../../support/model-server.ts";
import type { ModelServer, Script } from "../../support/model-server.ts";
import { startWorkers } from "../../support/workers.ts";
import type { Workers } from "../../support/workers.ts";

let shop: Workers;
let server: ModelServer;
beforeAll(async () => {
  const vars = { TOOLMASK_API_KEYS: JSON.stringify(HOST_KEYS) };
  shop = await startWorkers({ only: ["order-status", "shop-explore"], vars });
  server = await startModelServer();
});
afterAll(() => shop.close().finally(server.close));

const KEY = "scripted-model-key-0123456789";
const model = async (name = "openai-compatible:a") => ({
  name,
  key: KEY,
  model: await resolveModel({ model: name, baseUrl: server.url, key: KEY }),
});
const packOf = (lines: string) =>
  `worker: shop\nheaders: { x-tenant-id: acme }\ncases:\n  - { name: one, ${lines} }`;
async function run(
  text: string,
  script: Script,
  options: Partial<RunOptions> = {},
  worker = "order-status",
) {
  server.play(script);
  const target = {
    url: new URL(shop.url(worker)),
    headers: { authorization: `Bearer ${HOST_KEY}` },
  };
  const suites = [{ ...parsePack(text, "a.eval.yaml"), target }];
  return runEvals({
    suites,
    models: [await model()],
    repeats: 1,
    concurrency: 1,
    retries: 0,
    ...options,
  });
}
const ask = "user: Where is 1001?, tool: order_status, arguments: { order_id: 1001 }";
const order = (order_id: unknown) => calls("order_status", { order_id });
const said = { text: "It is with UPS." };

test.each(PROVIDERS)(
  "the shipped pack runs on %s, with the tool's real prompts and output",
  async (provider) => {
    const text = readFileSync(`${checkout}/masks/shop/order-status.eval.yaml`, "utf8");
    const script = [order("1001"), said, order("1002"), order("1003"), order("1001"), said, said];
    const trials = await run(text, script, { models: [await model(`${provider}:a`)] });
    expect(trials.map(({ score, error }) => error ?? score!.reason ?? "ok")).toEqual(
      Array(6).fill("ok"),
    );
    expect(trials[0]!.score).toMatchObject({ output: true, answer: true, tokens: 220 });
    expect(trials[3]!.score!.recovery).toBe(true);
    expect(server.requests[4]!.results[0]).toContain("digits only");
    expect(server.requests[5]!.results[0]).toContain("There is no order 9999");
  },
);

test.each<[string, string, Script, object]>([
  ["a slip that masks repair", ask, [order(1001)], { pass: true }],
  ["no call", ask, [said], { pass: false, tool: false }],
  ["a wrong argument", ask, [order("1002")], { pass: false, tool: true, arguments: false }],
  [
    "a right call beside a wrong one",
    ask,
    [{ calls: [...order("1001").calls!, ...order("1002").calls!] }],
    { pass: false },
  ],
  [
    "a made-up tool, then the right one",
    ask,
    [calls("track"), order("1001")],
    { pass: false, tool: false, recovery: true },
  ],
  [
    "broken JSON, then the right call",
    ask,
    [calls("order_status", "{1"), order("1001")],
    { pass: false, recovery: true },
  ],
  [
    "the same error for ever",
    ask,
    () => order("#1"),
    { pass: false, recovery: false, tokens: 330 },
  ],
  ["a needless call", "user: Hi, tool: none", [order("1001")], { pass: false, tool: false }],
  [
    "wrong output",
    `${ask}, output: { status: paid }`,
    [order("1001")],
    { pass: false, arguments: true, output: false },
  ],
  [
    "wrong output text",
    `${ask}, output_text: { contains: DHL }`,
    [order("1001")],
    { pass: false, output: false },
  ],
  [
    "a wrong answer",
    `${ask}, answer: { contains: DHL }`,
    [order("1001"), said],
    { pass: false, answer: false },
  ],
  [
    "any path to the answer",
    "user: Hi, tool: any, answer: { contains: UPS }",
    [order("1002"), order("1001"), said],
    { pass: true },
  ],
  [
    "no end",
    "user: Hi, tool: any, answer: { contains: UPS }",
    () => order("1001"),
    { pass: false, answer: false },
  ],
])("scores %s", async (_, lines, script, score) => {
  const [trial] = await run(packOf(lines), script);
  expect(trial!.score, trial!.error).toMatchObject(score);
});

test("look-ups that a case allows are run and not judged", async () => {
  const pack = packOf("user: Count, may_call: describe_table, tool: aggregate");
  const script = [
    calls("describe_table", { table: "orders" }),
    calls("aggregate", { table: "orders" }),
  ];
  expect((await run(pack, script, {}, "shop-explore"))[0]!.score!.pass).toBe(true);
  expect(server.requests[1]!.results[0]).toContain("total_cents");
});

test("a judge decides, and one that gives no verdict scores nothing", async () => {
  const pack = packOf("user: Hi, tool: none, answer: { judge: is polite }");
  await expect(run(pack, [])).rejects.toThrow("--judge");
  const verdicts = ["**PASS** It is.", "FAIL. It would pass if kinder.", "Perhaps."];
  const options = { judge: await model("anthropic:judge"), repeats: 3 };
  const trials = await run(
    pack,
    verdicts.flatMap((text) => [said, { text }]),
    options,
  );
  expect(trials.map(({ score }) => score?.pass)).toEqual([true, false, undefined]);
  expect(server.requests[1]).toMatchObject({
    model: "judge",
    prompts: [expect.stringContaining("is polite")],
  });
});

test("rate limits are waited out, within the bound on concurrency", async () => {
  let [open, most] = [0, 0];
  const script: Script = async (_, index) => {
    most = Math.max(most, ++open);
    await new Promise((resolve) => setTimeout(resolve, 100));
    open--;
    return index < 4 ? { status: 429, retryAfter: 0 } : order("1001");
  };
  const trials = await run(packOf(ask), script, { repeats: 9, concurrency: 3, retries: 4 });
  expect(trials.filter(({ score }) => score?.pass)).toHaveLength(9);
  expect(most).toBe(3);
});

test("a provider's failure or empty reply is neither right nor wrong, and stops the run from passing", async () => {
  const trials = await run(
    packOf("user: Hi, tool: none"),
    [said, { status: 401, text: `Bad key ${KEY}` }, {}],
    { repeats: 3 },
  );
  expect(summarise(trials, 0)).toMatchObject({
    status: "incomplete",
    arms: [{ metrics: { pass: { mean: 1 } } }],
  });
  expect(trials.map(({ error }) => error)).toEqual([
    undefined,
    expect.stringContaining("Bad key"),
    expect.stringContaining("empty"),
  ]);
  expect(JSON.stringify(trials)).not.toContain(KEY);
});

test("a provider that keeps failing is left alone", async () => {
  const trials = await run(packOf(ask), () => ({ status: 500 }), { repeats: 20 });
  expect(trials.filter(({ error }) => error)).toHaveLength(20);
  expect(server.requests).toHaveLength(5);
});

test("a wording changes what the model reads, and is compared on the same cases", async () => {
  const pack = `${packOf(ask)}\nwordings: { terse: { order_status: { description: Get, arguments: { order_id: Id } } } }`;
  const trials = await run(
    pack,
    ({ tools }) => (tools[0]!.description === "Get" ? said : order("1001")),
    { rivals: [{ name: "terse" }] },
  );
  expect(
    server.requests.map(({ tools }) => tools[0]!.schema.properties.order_id.description),
  ).toEqual(["Order number", "Id"]);
  expect(summarise(trials, 1)).toMatchObject({
    status: "passed",
    comparisons: [{ metrics: { pass: { mean: -1 } } }],
  });
  await expect(run(pack, [], { rivals: [{ name: "trese" }] })).rejects.toThrow(
    'No case runs against "trese"',
  );
});

test("the output of each call made side by side is judged", async () => {
  const pack = packOf("user: Where is it?, tool: order_status, output: { status: shipped }");
  const [trial] = await run(pack, [{ calls: [...order("1001").calls!, ...order("9999").calls!] }]);
  expect(trial!.score).toMatchObject({ pass: false, output: false });
});

test("a judge that repeats both verdicts has given none", async () => {
  const pack = packOf("user: Hi, tool: none, answer: { judge: is polite }");
  for (const text of ["Pass/Fail: FAIL", "**PASS** or FAIL? FAIL."]) {
    const [trial] = await run(pack, [said, { text }], { judge: await model() });
    expect(trial!.error, text).toContain("neither PASS nor FAIL");
  }
});

test("OpenAI is told to store no case or result", async () => {
  await run(packOf(ask), [order("1001")], { models: [await model("openai:a")] });
  expect(server.requests[0]!.body.store).toBe(false);
});

test("each shipped task can be done from what the Worker's tools return", async () => {
  const text = readFileSync(`${checkout}/masks/shop/shop-explore-tasks.eval.yaml`, "utf8");
  const where = (column: string, value: unknown, op = "eq") => [{ column, op, value }];
  const total = (column: string) => [{ fn: "sum", column }];
  const cell = (result: string) => String(Object.values(JSON.parse(result).rows[0])[0]);
  const script: Script = ({ prompts: [request], results: [first, second] }) => {
    if (request!.includes("payment plan")) {
      if (second) return { text: cell(second) };
      return calls(
        "find_rows",
        first
          ? { table: "customers", columns: ["payment_plan"], filters: where("id", cell(first)) }
          : { table: "orders", columns: ["customer_id"], filters: where("status", "pending") },
      );
    }
    if (first) return { text: cell(first) };
    if (request!.includes("US"))
      return calls("aggregate", { table: "customers", filters: where("country", "US") });
    const sent = where("status", ["shipped", "delivered"], "in");
    return calls(
      "aggregate",
      request!.includes("SKU")
        ? { table: "order_items", group_by: ["sku"], measures: total("quantity"), order: "largest" }
        : { table: "orders", filters: sent, measures: total("total_cents") },
    );
  };
  const trials = await run(text, script, {}, "shop-explore");
  expect(trials.map(({ score, error }) => error ?? score!.reason ?? "ok")).toEqual(
    Array(4).fill("ok"),
  );
});
