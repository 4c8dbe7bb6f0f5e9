import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { CLIENTS, connect, HOST_KEYS } from "../support/clients.ts";
import { calls, startModelServer } from "../support/model-server.ts";
import type { ModelServer } from "../support/model-server.ts";
import { startUpstream } from "../support/upstream.ts";
import { startWorkers } from "../support/workers.ts";
import type { Workers } from "../support/workers.ts";
import { startAgent } from "./agent-server.ts";
import type { AgentServer } from "./agent-server.ts";
import { config, handleIn, soon, taskClient } from "../runs/support.ts";

const REPORT = { passed: 7, failed: 1, skipped: 0, failures: [{ test: "sums", message: "1 ≠ 2" }] };
const report = { name: "report.json", parts: [{ data: { ...REPORT, host: "build-7" } }] };
const png = (size: number) =>
  Buffer.concat([Buffer.from("89504e470d0a1a0a", "hex"), Buffer.alloc(size, 7)]);
const image = (name: string, part: object) => ({
  name,
  parts: [{ mediaType: "image/png", ...part }],
});
const verdicts = (...accepts: boolean[]) =>
  calls("finish", { verdicts: accepts.map((accept, index) => ({ number: index + 1, accept })) });
const persist = mkdtempSync(join(tmpdir(), "toolmask-delegate-"));

let agent: AgentServer;
let model: ModelServer;
let workers: Workers;
const boot = async () => {
  const vars = {
    ...model.vars(),
    AGENT_URL: `${agent.url}/rpc`,
    AGENT_TOKEN: "agent-token-0123456789",
    TOOLMASK_API_KEYS: JSON.stringify(HOST_KEYS),
    TOOLMASK_LOCAL: true,
  };
  workers = await startWorkers({ config, only: ["delegate"], vars, persist });
};
const chat = () => ({ "x-conversation-id": crypto.randomUUID() });
const open = (version?: string) => connect(workers.url("delegate"), version, chat());
const call = async (name: string) => (await open()).call(name, {});

beforeAll(async () => {
  [agent, model] = await Promise.all([startAgent(), startModelServer()]);
  await boot();
});
afterAll(async () => {
  await workers.close();
  agent.close();
  model.close();
  rmSync(persist, { recursive: true });
});

test.each(CLIENTS)(
  "%s: the agent's question is answered, and its stray artifacts are dropped",
  async (version) => {
    const notes = { name: "scratch.txt", parts: [{ text: "stray " }, { text: "notes" }] };
    const dump = {
      name: "core.bin",
      parts: [{ raw: "AAAA", mediaType: "application/octet-stream" }],
    };
    agent.play(
      { state: "INPUT_REQUIRED", says: "Which branch?" },
      { artifacts: [notes, dump, report] },
    );
    model.play([calls("finish", { answer: "main" }), verdicts(false), verdicts(false, true)]);
    const result = await (await open(version)).call("run_tests", { context: "We are on main." });

    expect(result.data).toEqual(REPORT);
    expect(result.text).toBe(JSON.stringify(REPORT));
    expect(agent.heard).toEqual([expect.stringMatching(/^Run all tests/), "main"]);
    expect(agent.seen[0]!.headers.authorization).toBe("Bearer agent-token-0123456789");
    const [question, files, again] = model.requests;
    expect(JSON.parse(question!.prompts[0]!)).toMatchObject({
      context: "We are on main.",
      question: "Which branch?",
    });
    expect(JSON.parse(files!.prompts[0]!).files).toMatchObject([
      { name: "scratch.txt", begins: "stray notes" },
      { name: "report.json" },
    ]);
    expect(again!.results[0]).toContain("one verdict for each");
  },
);

test("a question that the model cannot answer goes to the caller, even across a restart", async () => {
  agent.play({ state: "INPUT_REQUIRED", says: "Which database?" }, { artifacts: [report] });
  model.play([calls("finish", {}), verdicts(true)]);
  const { text } = await call("run_tests");
  expect(text).toContain("Which database?");
  await workers.close();
  await boot();
  const result = await (
    await open()
  ).call("answer_run", { run: handleIn(text), answer: "staging" });
  expect(result.data).toEqual(REPORT);
  expect(agent.heard.slice(1)).toEqual(["staging"]);
  expect(model.requests).toHaveLength(2);
});

test("cancelling the task cancels the agent's", async () => {
  agent.play({ state: "WORKING", says: "Compiling." });
  const tasks = taskClient(workers.url("delegate"), chat());
  const { taskId } = await tasks.start("run_tests");
  await soon(async () => expect((await tasks.get(taskId)).statusMessage).toBe("Compiling."));
  await tasks.send("tasks/cancel", { taskId });
  const end = await tasks.settled(taskId);
  expect(end.status).toBe("cancelled");
  expect(end.statusMessage).not.toContain("still be working");
  expect(agent.cancelled).toHaveLength(1);
});

test("a declined question stops the agent", async () => {
  agent.play({ state: "INPUT_REQUIRED", says: "May I drop the table?" });
  model.play([calls("give_up", { reason: "Not mine to say." })]);
  const tasks = taskClient(workers.url("delegate"), chat());
  const { taskId } = await tasks.start("run_tests");
  expect((await tasks.settled(taskId)).status).toBe("input_required");
  await tasks.send("tasks/update", {
    taskId,
    inputResponses: { "question-1": { action: "decline" } },
  });
  const { result } = await tasks.settled(taskId);
  expect(result.content[0].text).toContain("got no answer. It asked: May I drop the table?");
  expect([result.isError, agent.heard.length, agent.cancelled.length]).toEqual([true, 1, 1]);
});

test("a failed agent's reason is passed on, and prose is read into the report", async () => {
  agent.play({ state: "FAILED", says: "No compiler." });
  expect((await call("run_tests")).text).toContain("The agent failed. It said: No compiler.");
  agent.play({ reply: [{ text: "7 passed, and sums failed: 1 ≠ 2" }] });
  model.play([calls("finish", REPORT)]);
  expect((await call("run_tests")).data).toEqual({
    ...REPORT,
    note: expect.stringContaining("a model read"),
  });
  expect(model.requests[0]!.prompts).toEqual(["7 passed, and sums failed: 1 ≠ 2"]);
});

test("screen_capture returns the accepted image, inline or from the agent's own server", async () => {
  const shot = (agent.files["/shot.png"] = png(2_000_000));
  for (const part of [{ raw: shot.toString("base64") }, { url: `${agent.url}/shot.png` }]) {
    agent.play({
      artifacts: [image("shot.png", part), image("draft.png", { raw: png(9).toString("base64") })],
    });
    model.play([verdicts(true, false)]);
    const { content } = await call("screen_capture");
    expect(content).toMatchObject([{ type: "image", mimeType: "image/png" }]);
    expect(content[0].data === shot.toString("base64")).toBe(true);
  }
});

test("a file on another origin, behind a redirect, too large or no image is not returned", async () => {
  const other = await startUpstream((_, response) => response.end(png(9)));
  agent.files["/moved.png"] = { location: `${other.url}/a.png` };
  agent.files["/huge.png"] = png(5 * 1024 * 1024);
  const urls = [`${other.url}/a.png`, `${agent.url}/moved.png`, `${agent.url}/huge.png`];
  const parts = [
    ...urls.map((url) => ({ url })),
    { raw: png(5 * 1024 * 1024).toString("base64") },
    { raw: btoa("<html>") },
  ];
  agent.play({ artifacts: parts.map((part, index) => image(`${index}.png`, part)) });
  model.play([verdicts(true, true, true, true, true)]);
  const { text, isError } = await call("screen_capture");
  other.close();
  expect([isError, other.seen]).toEqual([true, []]);
  expect(text).toMatch(/no usable screenshot.*own server.*HTTP 302.*too large.*too large/);
});

test("a part of another type is no piece of the file beside it", async () => {
  const parts = [
    { text: JSON.stringify(REPORT), mediaType: "application/json" },
    { text: "<p>stray</p>", mediaType: "text/html" },
  ];
  agent.play({ artifacts: [{ name: "report", parts }] });
  model.play([verdicts(true)]);
  expect((await call("run_tests")).data).toEqual(REPORT);
});

test("an image that comes in chunks is one image", async () => {
  const whole = png(50);
  const chunks = [whole.subarray(0, 10), whole.subarray(10)];
  const parts = chunks.map((chunk) => ({
    raw: chunk.toString("base64"),
    mediaType: "image/png",
    filename: "a.png",
  }));
  agent.play({ artifacts: [{ name: "screen", parts }] });
  model.play([verdicts(true)]);
  expect((await call("screen_capture")).content).toContainEqual({
    type: "image",
    mimeType: "image/png",
    data: whole.toString("base64"),
  });
});
