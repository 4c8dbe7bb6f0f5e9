import { createHash } from "node:crypto";
import { globSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import * as v from "valibot";
import { afterAll, beforeAll, beforeEach, describe, expect, test } from "vitest";
import { callMask, defineMask, serve } from "../../shared/index.ts";
import { ask, longRuns, wait } from "../../shared/runs/index.ts";
import { CLIENTS, connect, HOST_KEY, HOST_KEYS, keyEntry } from "../support/clients.ts";
import { startUpstream } from "../support/upstream.ts";
import type { Handler, Upstream } from "../support/upstream.ts";
import { startWorkers } from "../support/workers.ts";
import type { Workers } from "../support/workers.ts";
import { config, handleIn, soon, taskClient, TASKS } from "./support.ts";

const API_TOKEN = "upstream-token-0123456789";
const PICTURE = "AbCd".repeat(800_000);
const DONE = { text: "first,404,5,last" };
const persist = mkdtempSync(join(tmpdir(), "toolmask-runs-"));
const keys = [...HOST_KEYS, keyEntry("other-key", "other", ["toolmask:host", "jobs"])];

const usual: Handler = ({ url }, response) => {
  if (url === "/missing") response.statusCode = 404;
  return { text: url === "/picture" ? PICTURE : url.slice(1), echo: API_TOKEN };
};

let api: Upstream;
let workers: Workers;
let headers: Record<string, string>;
const boot = async () => {
  const vars = {
    API_URL: api.url,
    API_TOKEN,
    TOOLMASK_API_KEYS: JSON.stringify(keys),
    TOOLMASK_LOCAL: true,
  };
  workers = await startWorkers({ config, only: ["long"], vars, persist });
};
const restart = () => workers.close().then(boot);
const tasks = (more = {}, capabilities?: object) =>
  taskClient(workers.url("long"), { ...headers, ...more }, capabilities);
const paths = () => api.seen.map(({ url }) => url).sort();
const halfway = (id: string) =>
  soon(async () => expect((await tasks().get(id)).statusMessage).toBe("Halfway."));
const textOf = ({ result }: any) => result.content.map((block: any) => block.text).join(" ");

beforeAll(async () => {
  api = await startUpstream();
  await boot();
});
beforeEach(() => {
  api.reply(usual);
  headers = { "x-tenant-id": "acme", "x-conversation-id": crypto.randomUUID() };
});
afterAll(async () => {
  api.close();
  await workers.close();
  rmSync(persist, { recursive: true });
});

describe("as a task", () => {
  test("runs as its caller, and ends in the ordinary result", async () => {
    expect((await tasks().send("server/discover", {})).capabilities).toEqual({
      tools: {},
      ...TASKS,
    });
    const task = await tasks().start("job");
    expect(task).toMatchObject({ resultType: "task", status: "working" });
    const end = await tasks().settled(task.taskId);
    expect(end).toMatchObject({ status: "completed", result: { structuredContent: DONE } });
    expect(api.seen.map((seen) => seen.headers["x-tenant-id"])).toEqual(["acme", "acme", "acme"]);
  });

  test("input, guards, system arguments and scopes refuse before it starts", async () => {
    const refused = [
      await tasks().start("job", { ms: "soon" }),
      await tasks().start("job", { ms: -1 }),
      await tasks({ "x-tenant-id": "" }).start("job"),
      await tasks({ "x-conversation-id": "" }).start("read_both"),
    ];
    for (const result of refused)
      expect(result).toMatchObject({ resultType: "complete", isError: true });
    expect((await tasks().start("approved")).error.message).toContain("Unknown tool");
    expect(paths()).toEqual([]);
  });

  test("is approved once, before it starts", async () => {
    const client = tasks({ authorization: "Bearer other-key" });
    const { resultType, requestState } = await client.start("approved");
    expect([resultType, paths()]).toEqual(["input_required", []]);
    const inputResponses = { approval: { action: "accept", content: { approve: true } } };
    const params = { name: "approved", arguments: {}, requestState, inputResponses };
    const { taskId } = await client.send("tools/call", params);
    expect((await client.settled(taskId)).result.structuredContent).toEqual(DONE);
  });

  test("does not exist for another caller or tenant, and its owner can cancel it", async () => {
    const { taskId } = await tasks().start("job", { ms: 3_600_000 });
    await halfway(taskId);
    const unknown = await tasks().get("no-such-task");
    expect(unknown.error.code).toBe(-32602);
    for (const other of [{ authorization: "Bearer other-key" }, { "x-tenant-id": "globex" }]) {
      expect(await tasks(other).get(taskId)).toEqual(unknown);
      expect(await tasks(other).send("tasks/cancel", { taskId })).toEqual(unknown);
    }
    expect((await tasks().get(taskId)).status).toBe("working");
    await tasks().send("tasks/cancel", { taskId });
    const end = await tasks().settled(taskId);
    expect(end.status).toBe("cancelled");
    expect(end.statusMessage).toContain("may have taken effect");
    expect(paths()).toEqual(["/first", "/missing"]);
  });

  test("has failed once an operator terminates its instance", async () => {
    const { taskId } = await tasks().start("job", { ms: 3_600_000 });
    await halfway(taskId);
    const address = JSON.stringify(["test-host", false, '["tenant","acme"]', taskId]);
    const { RUNS }: any = await workers.miniflare.getBindings("long");
    await (await RUNS.get(createHash("sha256").update(address).digest("hex"))).terminate();
    const { status, error } = await tasks().settled(taskId);
    expect([status, error.message]).toEqual([
      "failed",
      expect.stringContaining("stopped before its end"),
    ]);
  });

  test("carries an image of over 3 MB", async () => {
    const end = await tasks().settled((await tasks().start("picture")).taskId);
    expect(end.result.content[0].data === PICTURE).toBe(true);
  });

  test("puts a question to its owner, who may answer or decline", async () => {
    for (const [reply, text] of [
      [{ action: "accept", content: { answer: "ada" } }, "ada"],
      [{ action: "decline" }, "nobody"],
    ]) {
      const { taskId } = await tasks().start("ask_and_send");
      const { inputRequests } = await tasks().settled(taskId);
      expect(inputRequests["question-1"].params.message).toBe("Which name?");
      const update = (given: unknown) =>
        tasks().send("tasks/update", { taskId, inputResponses: { "question-1": given } });
      expect((await update({ action: "accept", content: { answer: 5 } })).error.code).toBe(-32602);
      await update(reply);
      expect((await tasks().settled(taskId)).result.structuredContent).toEqual({ text });
    }
  });
});

describe("taint", () => {
  test("is recorded where the run started, and wherever its result is read", async () => {
    const { taskId } = await tasks().start("read_both");
    const elsewhere = tasks({ "x-conversation-id": crypto.randomUUID() });
    expect((await elsewhere.start("send")).isError).toBeUndefined();
    expect(textOf(await elsewhere.settled(taskId))).toMatch(/From now on .*send.* refused/);
    for (const client of [tasks(), elsewhere])
      expect((await client.start("send")).content[0].text).toContain("send is refused");
    expect((await tasks({ "x-conversation-id": "" }).get(taskId)).error.message).toContain(
      "x-conversation-id",
    );
  });

  test.each(["7", "8"])(
    "keeps its audience through a question and a result: %s",
    async (answer) => {
      const { taskId } = await tasks().start("answer_ticket");
      const elsewhere = tasks({ "x-conversation-id": crypto.randomUUID() });
      await elsewhere.settled(taskId);
      const inputResponses = { "question-1": { action: "accept", content: { answer } } };
      await elsewhere.send("tasks/update", { taskId, inputResponses });
      await elsewhere.settled(taskId);
      expect(paths()).toEqual(answer === "7" ? ["/7", "/7"] : ["/7"]);
      expect((await elsewhere.start("reply_to_7")).isError).toBeUndefined();
      expect((await elsewhere.start("send")).content[0].text).toContain("send is refused");
    },
  );

  test("comes into a run with an answer, and closes its operations", async () => {
    const { taskId } = await tasks().start("ask_and_send");
    const tainted = tasks({ "x-conversation-id": crypto.randomUUID() });
    await tainted.settled((await tainted.start("read_both")).taskId);
    await tasks().settled(taskId);
    const inputResponses = { "question-1": { action: "accept", content: { answer: "leak" } } };
    await tainted.send("tasks/update", { taskId, inputResponses });
    expect(textOf(await tasks().settled(taskId))).toContain("is refused. Do not retry");
    expect(paths()).toEqual(["/both"]);
  });
});

describe.each(CLIENTS)("a %s client without tasks", (version) => {
  const open = (more = {}) => connect(workers.url("long"), version, { ...headers, ...more });

  test("gets progress, then a handle, then the result", async () => {
    const { call } = await open();
    const messages: string[] = [];
    const onprogress = ({ message }: any) => messages.push(message);
    const run = handleIn((await call("job", { ms: 3000 }, { onprogress })).text);
    expect(messages).toContain("Halfway.");
    const stranger = await open({ authorization: "Bearer other-key" });
    for (const tool of ["get_run", "cancel_run"])
      expect((await stranger.call(tool, { run })).text).toContain("no such run");
    await soon(async () => expect((await call("get_run", { run })).data).toEqual(DONE));
  });

  test("can answer and cancel", async () => {
    const { call } = await open();
    const asking = async () => {
      const run = handleIn((await call("ask_and_send")).text);
      await soon(async () =>
        expect((await call("get_run", { run })).text).toContain("Which name?"),
      );
      return run;
    };
    const answered = await asking();
    await call("answer_run", { run: answered, answer: "ada" });
    await soon(async () =>
      expect((await call("get_run", { run: answered })).data).toEqual({ text: "ada" }),
    );
    expect((await call("answer_run", { run: answered, answer: "bo" })).text).toContain(
      "no open question",
    );
    const run = await asking();
    expect((await call("cancel_run", { run })).text).not.toContain("Which name?");
    await soon(async () =>
      expect((await call("get_run", { run })).text).toBe("The call was cancelled."),
    );
    expect(paths()).toEqual(["/ada"]);
  });
});

describe("after a restart of workerd", () => {
  test("no finished step is repeated, nor a failed one, and no credential was stored", async () => {
    const { taskId } = await tasks().start("job", { ms: 5000 });
    await halfway(taskId);
    await workers.close();
    expect(paths()).toEqual(["/first", "/missing"]);
    const files = globSync("**/*.sqlite*", { cwd: persist });
    const stored = files.map((file) => readFileSync(join(persist, file), "latin1")).join();
    expect([HOST_KEY, API_TOKEN, "Halfway."].filter((text) => stored.includes(text))).toEqual([
      "Halfway.",
    ]);
    await boot();
    expect((await tasks().settled(taskId)).result.structuredContent).toEqual(DONE);
    expect(paths()).toEqual(["/first", "/last", "/missing"]);
  });

  test("a write that was cut off is not sent again", async () => {
    api.reply((seen, response) => (seen.url === "/last" ? undefined : usual(seen, response)));
    const { taskId } = await tasks().start("job");
    await soon(() => expect(paths()).toContain("/last"));
    await restart();
    expect(textOf(await tasks().settled(taskId))).toMatch(/interrupted.*may have taken effect/);
    expect(paths()).toEqual(["/first", "/last", "/missing"]);
  });

  test("a run that takes chance from outside its operations stops, and does not write twice", async () => {
    const { taskId } = await tasks().start("job", { ms: 3_600_000, stray: true });
    await halfway(taskId);
    await restart();
    expect(textOf(await tasks().settled(taskId))).toContain("interrupted");
    expect(api.seen.filter(({ method }) => method === "POST")).toHaveLength(1);
  });
});

test("a long mask needs `runs` to be served, and a direct call just runs it", async () => {
  const slow = defineMask({
    name: "slow",
    version: "1.0.0",
    description: "Waits.",
    long: true,
    input: v.object({}),
    output: v.object({ answered: v.boolean() }),
    uses: { wait, ask },
  }).run(async ({ call }) => (await call.wait(5), { answered: !!(await call.ask("Well?")) }));
  expect(() => serve({ masks: [slow] })).toThrow("runs: longRuns()");
  expect(() => serve({ masks: [slow], runs: longRuns() })).toThrow("state: conversations()");
  expect(await callMask(slow, {})).toEqual({ answered: false });
});
