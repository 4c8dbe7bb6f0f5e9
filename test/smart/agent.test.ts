import * as v from "valibot";
import { afterAll, beforeAll, expect, test } from "vitest";
import { callMask, env, http } from "../../shared/index.ts";
import { adapt, agent, delegate } from "../../shared/smart/agent/index.ts";
import type { AgentState } from "../../shared/smart/agent/index.ts";
import { model } from "../../shared/smart/index.ts";
import { calls, startModelServer } from "../support/model-server.ts";
import type { ModelServer } from "../support/model-server.ts";
import { startUpstream } from "../support/upstream.ts";
import type { Upstream } from "../support/upstream.ts";

const api = http({ name: "jobs", baseUrl: env("JOBS_URL"), labels: [], retries: 0 });
const Job = v.object({
  phase: v.picklist(["working", "asking", "done"]),
  last: v.optional(v.string()),
});
const Text = v.object({ text: v.string() });
const toState = ({ phase, last }: v.InferOutput<typeof Job>): AgentState => ({
  id: "7",
  status: phase,
  text: last,
});
const jobs = agent({
  start: adapt(api.post("/jobs", { body: Text, response: Job }), (body) => ({ body }), toState),
  poll: adapt(api.get("/jobs/{id}", { response: Job }), (path) => ({ path }), toState),
  answer: adapt(api.post("/jobs/{id}/replies", { body: Text }), ({ id, text }) => ({
    path: { id },
    body: { text },
  })),
  cancel: adapt(api.delete("/jobs/{id}"), (path) => ({ path })),
});

let server: Upstream;
let scripted: ModelServer;
const run = (limits = {}, signal?: AbortSignal) =>
  callMask(
    delegate({ agent: jobs, model: model({ labels: [] }), limits }),
    { task: "Build it." },
    {
      env: { JOBS_URL: server.url, ...scripted.vars() },
      signal,
    },
  );
const requests = () => server.seen.map(({ method, url }) => `${method} ${url}`);

beforeAll(async () => {
  server = await startUpstream();
  scripted = await startModelServer(() => calls("finish", { answer: "yes" }));
});
afterAll(() => {
  server.close();
  scripted.close();
});

test("any start, poll and answer operations make an agent, and a failed poll is passed over", async () => {
  const replies = [
    { phase: "asking", last: "Debug?" },
    {},
    undefined,
    { phase: "done", last: "Built." },
  ];
  server.reply((_, response) => replies.shift() ?? response.writeHead(503).end());
  expect(await run()).toEqual({ text: "Built.", files: [], lost: [] });
  expect(requests()).toEqual(["POST /jobs", "POST /jobs/7/replies", "GET /jobs/7", "GET /jobs/7"]);
  expect(server.seen[1]!.body).toBe('{"text":"yes"}');
});

test.each([
  ["working", { timeMs: 500 }, "did not finish in 0.5 seconds"],
  ["asking", { questions: 2 }, "asked over 2 questions"],
])("an agent that is always %s is stopped at the limit", async (phase, limits, prompt) => {
  server.reply(() => ({ phase, last: "Again?" }));
  await expect(run(limits)).rejects.toThrow(prompt);
  expect(requests().at(-1)).toBe("DELETE /jobs/7");
});

test("a direct call that is aborted cancels the agent, or says that it could not", async () => {
  const controller = new AbortController();
  server.reply(({ method }, response) => {
    if (method === "GET") controller.abort();
    return method === "DELETE" ? response.writeHead(500).end() : { phase: "working" };
  });
  await expect(run({}, controller.signal)).rejects.toThrow(
    "cancelled. The agent may still be working.",
  );
  expect(requests().at(-1)).toBe("DELETE /jobs/7");
});

test("only what an A2A agent is sent counts as egress", () => {
  const remote = agent({ name: "a", url: env("A"), labels: ["untrusted", "egress"] });
  const sending = Object.entries(remote).filter(([, { labels }]) => labels.includes("egress"));
  expect(sending.map(([name]) => name)).toEqual(["start", "answer"]);
});
