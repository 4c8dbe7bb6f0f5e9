import { afterAll, beforeAll, expect, test } from "vitest";
import { callMask, fn, secret } from "../../shared/index.ts";
import { agent, delegate } from "../../shared/smart/agent/index.ts";
import type { Agent, AgentFile, AgentState } from "../../shared/smart/agent/index.ts";
import { model } from "../../shared/smart/index.ts";
import { calls, startModelServer } from "../support/model-server.ts";
import type { ModelServer } from "../support/model-server.ts";

const TOKEN = "token-0123456789";
const base64 = (text: string, encoding?: BufferEncoding) =>
  Buffer.from(text, encoding).toString("base64");
const operation = (run: () => unknown): any =>
  fn({ name: "agent", effect: "read", labels: [], env: { key: secret("TOKEN") }, run });

let scripted: ModelServer;
beforeAll(async () => void (scripted = await startModelServer()));
afterAll(() => scripted.close());

/** Delegates to an agent whose state depends on the time waited, which passes at once. */
async function run(
  stateAt: (ms: number) => Partial<AgentState>,
  more: Partial<Agent> = {},
  types?: string[],
) {
  let [waited, requests] = [0, 0];
  const request = operation(() => (requests++, { id: "7", ...stateAt(waited) }));
  const operations = { start: request, poll: request, answer: request, cancel: request, ...more };
  const mask = delegate({ agent: agent(operations), model: model({ labels: [] }) });
  const wait = { ...mask.uses.wait, invoke: async (ms: number) => void (waited += ms) };
  const output: any = await callMask(
    { ...mask, uses: { ...mask.uses, wait } } as typeof mask,
    { task: "Build it.", types },
    { env: { TOKEN, ...scripted.vars() } },
  ).catch(({ message }) => ({ message }));
  return { ...output, waited, requests: requests + scripted.requests.length };
}

test.each([0, 3, 10])("30 minutes with %i questions take under 50 requests", async (questions) => {
  scripted.play(Array.from({ length: questions }, () => calls("finish", { answer: "yes" })));
  const { message, waited, requests } = await run(() =>
    scripted.requests.length < questions
      ? { status: "asking", text: "Go on?" }
      : { status: "working" },
  );
  expect([message, waited]).toEqual([expect.stringContaining("did not finish"), 1_800_000]);
  expect(requests).toBeLessThanOrEqual(45);
});

test.each([
  [1000, 1000],
  [20_000, 10_000],
  [600_000, 60_000],
])("an end after %i ms is seen within %i ms", async (end, delay) => {
  scripted.play([]);
  const { waited } = await run((ms) => ({ status: ms < end ? "working" : "done" }));
  expect(waited - end).toBeLessThan(delay);
});

const withFile = (file: Omit<AgentFile, "name">, download?: string) => {
  scripted.play([calls("finish", { verdicts: [{ number: 1, accept: true }] })]);
  return run(
    () => ({ status: "done", files: [{ name: "out", ...file }] }),
    { download: operation(() => download) },
    ["text/plain", "application/pdf"],
  );
};

test.each([
  ["text/plain", base64(`é ${TOKEN}`), { text: "é [redacted]" }],
  ["text/plain; charset=ISO-8859-1", base64(`é ${TOKEN}`, "latin1"), { text: "é [redacted]" }],
  ["text/plain", base64(`\ufeffé ${TOKEN}`, "utf16le"), { text: "é [redacted]" }],
  ["application/pdf", base64(`é ${TOKEN}`, "latin1"), { data: base64("é [redacted]", "latin1") }],
])("a file of %s is decoded and holds no secret: %#", async (mediaType, data, content) => {
  expect((await withFile({ mediaType, data })).files).toMatchObject([content]);
  expect(scripted.requests[0]!.prompts[0]).not.toContain(TOKEN);
  expect((await withFile({ mediaType, url: "/out" }, data)).files).toMatchObject([content]);
});

test.each([
  [base64("Málaga", "latin1"), "not valid UTF-8"],
  ["*", "not base64"],
])("a file that cannot be decoded is left out with the cause: %#", async (data, cause) => {
  const { files, lost } = await withFile({ mediaType: "text/plain", data });
  expect([files, lost]).toEqual([[], [expect.stringContaining(cause)]]);
});
