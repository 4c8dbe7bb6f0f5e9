import { readFileSync } from "node:fs";
import { join } from "node:path";
import { getRequestListener } from "@hono/node-server";
import { defineMask, http, serve } from "toolmask";
import * as v from "valibot";
import { expect, onTestFinished, test } from "vitest";
import { runEvals } from "../../../cli/eval/run.ts";
import type { RunOptions } from "../../../cli/eval/run.ts";
import { summarise } from "../../../cli/eval/summary.ts";
import { reportText } from "../../../cli/eval/text.ts";
import { parsePack } from "../../../shared/evals/index.ts";
import { resolveModel } from "../../../shared/upstreams/model/providers.ts";
import { countTokens } from "../../../shared/util/count-tokens.ts";
import { listen, tempProject, toolmask } from "../project.ts";
import { calls, startModelServer } from "../../support/model-server.ts";
import type { Asked, Reply, Script } from "../../support/model-server.ts";
import { startUpstream } from "../../support/upstream.ts";

const RESET = `setup:\n  - { request: PUT /note, body: '{"state": "open"}' }\n`;
const STATE = "state: [{ request: GET /note, output: { state: closed } }]";
const closes = `name: closes, user: Close it, ${STATE}`;
const reads = "name: reads, user: Is it open?, answer: open";
const packOf = (setup: string, ...tasks: string[]) =>
  `worker: notes\n${setup}tasks:\n${tasks.map((one) => `  - { ${one} }\n`).join("")}`;

/** Does each task with one call, on either set of tools. */
function able({ prompts, results, tools }: Asked): Reply {
  if (results[0]) return { text: `${/open|closed/.exec(results[0])![0]}\n` };
  const [reader, writer] = tools.map(({ name }) => name);
  return prompts[0] === "Close it" ? calls(writer!, { state: "closed" }) : calls(reader!);
}

/** An API with one note, its masks, its raw tools and a scripted model. */
async function setUp(script: Script = able) {
  const note = { state: "open", history: "Edited by someone. ".repeat(50) };
  const store = await startUpstream(({ url, method, body }, response) => {
    if (url !== "/v1/note") return response.writeHead(Number(url.slice(4))).end("Refused");
    return method === "PUT" ? Object.assign(note, JSON.parse(body)) : note;
  });
  const model = await startModelServer(script);
  onTestFinished(() => (store.close(), model.close()));

  const api = http({ name: "notes", baseUrl: `${store.url}/v1`, labels: [] });
  const State = v.object({ state: v.string() });
  async function served([reader, writer]: string[], output: typeof State) {
    const about = { version: "1.0.0", description: "The note.", output };
    const get = api.get("/note", { response: output });
    const put = api.put("/note", { body: State, response: output });
    const masks = [
      defineMask({ ...about, name: reader!, input: v.object({}), uses: { get } }).run(({ call }) =>
        call.get(),
      ),
      defineMask({ ...about, name: writer!, input: State, uses: { put } }).run(({ call, input }) =>
        call.put({ body: input }),
      ),
    ];
    const worker = serve({ masks, auth: "public", audit: () => {} });
    const handler = getRequestListener((request) => worker.fetch(request, {}), {
      overrideGlobalObjects: false,
    });
    return new URL(`${await listen((...exchange) => void handler(...exchange))}/mcp`);
  }
  const own = await served(["read", "write"], State);
  const Whole = v.object({ ...State.entries, history: v.string() });
  const raw = await served(["raw_get", "raw_put"], Whole);

  const name = "openai-compatible:a";
  const models = [{ name, model: await resolveModel({ model: name, baseUrl: model.url }) }];
  const run = (text: string, options: Partial<RunOptions> = {}) =>
    runEvals({
      suites: [{ ...parsePack(text, "a.eval.yaml"), target: { url: own } }],
      models,
      repeats: 1,
      retries: 0,
      allowWrites: ["write", "raw_put", "upstream"],
      upstream: { url: new URL(`${store.url}/v1/`), headers: {} },
      ...options,
    });
  return { run, note, store, model, own, raw, rivals: [{ name: "raw", target: { url: raw } }] };
}

test("the same tasks run on both sides, and each report gives tasks done and tokens read", async () => {
  const { store, model, own, raw } = await setUp();
  const root = tempProject({ "wrangler.toml": "", "a.eval.yaml": packOf(RESET, closes, reads) });
  const args = `eval -m openai-compatible:a --repeats 2 --url ${own.href} --against raw=${raw.href}
    --upstream ${store.url}/v1 --upstream-header x-team:red --allow-writes write,raw_put,upstream
    --json out.json --junit out.xml`;
  const { code, stdout, stderr } = await toolmask(root, args.split(/\s+/), {
    OPENAI_COMPATIBLE_BASE_URL: model.url,
    TOOLMASK_UPSTREAM_KEY: "store-key",
  });
  expect(code, stderr + stdout).toBe(0);
  expect(store.seen[0]).toMatchObject({
    method: "PUT",
    headers: { authorization: "Bearer store-key", "x-team": "red" },
  });

  const [ours, theirs] = ["read", "raw_get"].map((reader) => {
    const last = model.requests.filter((one) => one.tools[0]!.name === reader && one.results[0]);
    return last.reduce((sum, { results }) => sum + countTokens(results[0]!), 0) / 2;
  });
  const { tasks, arms } = JSON.parse(readFileSync(join(root, "out.json"), "utf8"));
  expect(arms).toEqual([]);
  expect(tasks).toMatchObject([
    { tools: "own", tasks: 2, done: 2, read: { results: ours } },
    { tools: "raw", tasks: 2, done: 2, read: { results: theirs } },
  ]);
  const { list, total } = tasks[0].read;
  expect(list).toBeGreaterThan(40);
  expect(total).toBe(list + ours);
  const { share } = tasks[1].paired;
  expect(share).toMatchObject({ results: ours! / theirs!, total: total / tasks[1].read.total });
  expect(stdout).toMatch(new RegExp(`own +2 of 2 +${list} +${ours} +${total}\n`));
  expect(stdout).toMatch(new RegExp(`own / raw .* ${(share.results * 100).toFixed(1)}% `));
  const xml = readFileSync(join(root, "out.xml"), "utf8");
  expect(xml).toContain('<property name="tasks.done" value="2"/>');
  expect(xml).toContain(`<property name="own_share.results" value="${share.results}"/>`);
});

const closing = [calls("write", { state: "closed" }), { text: "Done" }];
const stays = "unchanged: [{ call: read, output: { state: open } }]";

test.each<[string, string, Script, object]>([
  [
    "a claim with no write",
    `${closes}, answer: Done`,
    [{ text: "Done" }],
    { answer: true, state: false, reason: 'GET /note: state is "open", expected "closed"' },
  ],
  [
    "a write with a wrong answer",
    `${closes}, answer: Closed`,
    closing,
    { answer: false, state: true, said: "Done" },
  ],
  [
    "a write that was not asked for",
    `name: a, user: Look, answer: Done, ${stays}`,
    closing,
    { state: false, reason: 'read: state is "closed", expected "open"' },
  ],
  [
    "a record that is not there",
    "name: a, user: Add, state: [{ request: GET /404, output: { id: 1 } }]",
    closing,
    { reason: "GET /404: HTTP 404. Refused" },
  ],
  [
    "no end",
    `${reads}, max_steps: 3`,
    () => calls("read"),
    { tokens: 330, reason: "no answer after 3 steps" },
  ],
])("%s leaves the task undone", async (_, task, script, score) => {
  const { run } = await setUp(script);
  const trials = await run(packOf("", task));
  expect(trials).toMatchObject([{ score: { pass: false, ...score } }]);
  expect(summarise(trials, 0.9).status).toBe("failed");
});

test("a task that recovers from an error prompt is done, and the judge reads its answer", async () => {
  const { run, model } = await setUp([calls("write", {}), ...closing, { text: "PASS" }]);
  const pack = packOf("", `${closes}, answer: { judge: Confirms it }`);
  await expect(run(pack)).rejects.toThrow("needs a judge");
  const name = "openai-compatible:judge";
  const judge = { name, model: await resolveModel({ model: name, baseUrl: model.url }) };
  expect(await run(pack, { judge })).toMatchObject([{ score: { pass: true, tokens: 330 } }]);
  expect(model.requests[3]!.prompts[0]).toContain('"value":"Done"');
});

test("without a reset, a repeat is not done for free", async () => {
  const { run } = await setUp();
  expect(await run(packOf("", closes), { repeats: 2 })).toMatchObject([
    { score: { pass: true } },
    { error: expect.stringContaining("holds before the model starts") },
  ]);
  const [trial] = await run(packOf("", `${reads}, ${stays}`));
  expect(trial!.error).toContain("fails at the start");
});

test.each([
  ["setup: [{ request: DELETE /404 }]", /setup of "reads" failed at DELETE \/404: HTTP 404/],
  ["unchanged: [{ request: GET /401, status: 401 }]", /GET \/401 to .* failed: HTTP 401/],
  ["state: [{ request: GET /503, output: { id: 1 } }]", /GET \/503 to .* failed: HTTP 503/],
])("%s is not scored, and asks no model", async (steps, error) => {
  const { run, model } = await setUp();
  const [trial] = await run(packOf("", `${reads}, ${steps}`));
  expect(trial!.error).toMatch(error);
  expect(model.requests).toEqual([]);
});

test("a setup can use a tool and accept a status, and a changed one is not resumed", async () => {
  const { run, note } = await setUp();
  const journal = new Map();
  const resumed = async (state: string) => {
    note.state = "draft";
    const steps = `{ request: DELETE /404, status: { one_of: [204, 404] } }, { call: write, arguments: { state: ${state} } }`;
    const [trial] = await run(packOf(`setup: [${steps}]\n`, reads), { journal });
    return [trial!.score!.pass, trial!.resumed];
  };
  expect(await resumed("open")).toEqual([true, undefined]);
  expect(await resumed("open")).toEqual([true, true]);
  expect(await resumed("closed")).toEqual([false, undefined]);
});

test("nothing writes without leave", async () => {
  const { run, store, rivals } = await setUp(closing);
  const refusal = (text: string, allowWrites: string[]) =>
    expect(run(text, { allowWrites, rivals })).rejects;
  await refusal(packOf(RESET, reads), []).toThrow(/yaml:3: .*--allow-writes upstream/);
  await refusal(packOf("", closes), []).toThrow(/yaml:3: state needs a write .*: write\./);
  await refusal(packOf("", closes), ["write"]).toThrow(/by the raw tools.*: raw_put\./);
  const byTool = "setup: [{ call: write, arguments: { state: open } }]\n";
  await refusal(packOf(byTool, reads), []).toThrow("--allow-writes write");
  await expect(run(packOf("", closes), { upstream: undefined })).rejects.toThrow("--upstream");
  const [trial] = await run(packOf("", reads), { allowWrites: [] });
  expect(trial!.error).toContain("--allow-writes write");
  expect(store.seen).toEqual([]);
});

test("the share leaves out a task that one side could not score, and cases keep their figures", async () => {
  const { run, rivals } = await setUp((asked) => {
    if (asked.prompts[0] === "Hi") return { text: "Hello" };
    const overflows = asked.tools[0]!.name === "raw_get" && asked.prompts[0] === "Close it";
    return overflows ? { status: 400, text: "Too long" } : able(asked);
  });
  const cases = "cases: [{ name: greets, user: Hi, tool: none }]\n";
  const report = summarise(await run(packOf(cases + RESET, closes, reads), { rivals }), 0.9);
  expect(report.tasks).toMatchObject([
    { tasks: 2 },
    { tasks: 1, paired: { own: { tasks: 1, read: { list: report.tasks[0]!.read.list / 2 } } } },
  ]);
  expect(report.arms.map(({ metrics }) => metrics.pass!.cases)).toEqual([1, 1]);
  expect(reportText(report)).toContain("on the 1 that both had scored");
});
