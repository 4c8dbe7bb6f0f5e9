import { globSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, matchesGlob } from "node:path";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { checkout, startNode } from "../cli/project.ts";
import { CLIENTS, connect, HOST_KEY, HOST_KEYS, rpc } from "../support/clients.ts";
import { startUpstream } from "../support/upstream.ts";
import type { Upstream } from "../support/upstream.ts";
import { startWorkers } from "../support/workers.ts";
import type { Workers } from "../support/workers.ts";
import { NOT_OFFERED } from "./conformance/expected.ts";

const SUITE = "node_modules/@modelcontextprotocol/conformance/dist/index.js";
const ASKING = "test_input_required_result_elicitation";

let workers: Workers;
let pinned: Upstream;
let url: string;
beforeAll(async () => {
  pinned = await startUpstream();
  workers = await startWorkers({
    config: join(import.meta.dirname, "conformance/wrangler.toml"),
    vars: { HOST_KEY, TOOLMASK_API_KEYS: JSON.stringify(HOST_KEYS), PINNED_URL: pinned.url },
  });
  url = workers.url("conformance");
});
afterAll(async () => {
  pinned.close();
  await workers.close();
});

interface Check {
  scenario: string;
  id: string;
  status: string;
  errorMessage?: string;
}

/** Reads the reports, since the suite's exit code leaves out warnings and unscored scenarios. */
async function runSuite(revision: string): Promise<Check[]> {
  const folder = mkdtempSync(join(tmpdir(), "toolmask-conformance-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const args = [SUITE, "server", "--url", url, "--requirements", revision, "-o", folder];
  await startNode(checkout, args).ended;
  return globSync("*/checks.json", { cwd: folder }).flatMap((path) => {
    const scenario = /^server-(.+)-\d{4}-\d\d-\d\dT/.exec(path)![1]!;
    const checks: Check[] = JSON.parse(readFileSync(join(folder, path), "utf8"));
    return checks.map((check) => ({ ...check, scenario }));
  });
}

const covers = (entry: string, { scenario, id }: Check) =>
  matchesGlob(entry.includes(":") ? `${scenario}:${id}` : scenario, entry);

const scenarios = (checks: Check[]) => new Set(checks.map(({ scenario }) => scenario));

test(
  "the official suite fails only on features that are not offered",
  { timeout: 180_000 },
  async () => {
    const runs = [await runSuite("2025-11-25"), await runSuite("2026-07-28")];
    const isFault = ({ status }: Check) => status === "FAILURE" || status === "WARNING";
    const faults = runs.flat().filter(isFault);
    const entries = Object.values(NOT_OFFERED).flat();
    expect(faults.filter((check) => !entries.some((entry) => covers(entry, check)))).toEqual([]);
    const stale = entries.filter((entry) => !faults.some((check) => covers(entry, check)));
    expect(stale).toEqual([]);

    // Some scenarios take any answer, even "unknown tool", for a pass.
    const passed = runs
      .flat()
      .filter(({ status, scenario }) => status === "SUCCESS" && !scenario.startsWith("tasks-"));
    const unexcused = passed.filter((check) => !entries.some((entry) => covers(entry, check)));
    expect(unexcused.filter((check) => JSON.stringify(check).includes("Unknown tool"))).toEqual([]);
    const ran = workers.logs.join("\n").matchAll(/"event":"call","mask":"(\w+)"/g);
    expect([...new Set(Array.from(ran, ([, name]) => name!))].sort()).toEqual([
      "test_audio_content",
      "test_embedded_resource",
      "test_error_handling",
      "test_image_content",
      ASKING,
      "test_input_required_result_request_state",
      "test_input_required_result_tampered_state",
      "test_logging_tool",
      "test_missing_capability",
      "test_multiple_content_types",
      "test_simple_text",
      "test_streaming_elicitation",
      "test_tool_with_progress",
    ]);

    // A scenario that stops early or skips its checks changes these.
    const counts = runs.map((checks) => ({
      scenarios: scenarios(checks).size,
      withFaults: scenarios(checks.filter(isFault)).size,
      checksPassed: checks.filter((check) => unexcused.includes(check)).length,
    }));
    expect(counts).toMatchInlineSnapshot(`
      [
        {
          "checksPassed": 29,
          "scenarios": 33,
          "withFaults": 19,
        },
        {
          "checksPassed": 83,
          "scenarios": 50,
          "withFaults": 32,
        },
      ]
    `);
  },
);

test.each(CLIENTS)("a function's progress reaches the %s client, redacted", async (version) => {
  const client = await connect(url, version);
  const steps: unknown[] = [];
  await client.call(
    "test_tool_with_progress",
    {},
    { onprogress: (step: unknown) => steps.push(step) },
  );
  const message = "Working with [redacted]";
  expect(steps).toMatchObject([0, 50, 100].map((progress) => ({ progress, total: 100, message })));
  expect((await client.call("test_tool_with_progress", {})).data).toEqual({});
});

test("keywords that the served schema leaves out are enforced", async () => {
  const client = await connect(url);
  const send = (args: object) => client.call("json_schema_2020_12_tool", args);
  for (const args of [{}, { contactMethod: "phone", email: "a" }, { phone: "1" }]) {
    expect((await send(args)).text).toMatch(/phone|email/);
  }
  expect(pinned.seen).toEqual([]);
  await send({ contactMethod: "phone", phone: "1" });
  expect(pinned.seen).not.toEqual([]);
});

async function ask(params = {}, capabilities: object = { elicitation: {} }) {
  const _meta = {
    "io.modelcontextprotocol/protocolVersion": "2026-07-28",
    "io.modelcontextprotocol/clientCapabilities": capabilities,
  };
  const headers = {
    "mcp-protocol-version": "2026-07-28",
    "mcp-method": "tools/call",
    "mcp-name": ASKING,
  };
  const response = await rpc(url, "tools/call", { name: ASKING, _meta, ...params }, headers);
  return { status: response.status, ...((await response.json()) as any) };
}

// The suite checks these only with forms or capabilities that toolmask does not use.
test("an approval is asked again when the answer is missing, and extra answers are ignored", async () => {
  const yes = { action: "accept", content: { approve: true } };
  const first = (await ask()).result;
  const again = (await ask({ requestState: first.requestState, inputResponses: { other: yes } }))
    .result;
  expect(again.resultType).toBe("input_required");
  const retry = { requestState: again.requestState, inputResponses: { approval: yes, other: yes } };
  expect((await ask(retry)).result).toMatchObject({
    resultType: "complete",
    structuredContent: {},
  });
  expect((await ask(retry)).error.code).toBe(-32602);
});

test("a client without elicitation gets a link, and no request that it cannot serve", async () => {
  expect(await ask({}, {})).toMatchObject({
    status: 200,
    result: {
      resultType: "complete",
      isError: true,
      content: [{ text: expect.stringContaining("/conformance/account/") }],
    },
  });
});
