import { randomUUID } from "node:crypto";
import * as fc from "fast-check";
import { afterAll, expect, test, vi } from "vitest";
import { keyEntry, rpc } from "../support/clients.ts";
import { startUpstream } from "../support/upstream.ts";
import { startCollector, startFixture } from "./collector.ts";
import { answerMcp, credentialsIn, ENCODINGS, HTTP_PLACES, MCP_PLACES } from "./echo.ts";

const [api, server, collector] = [
  await startUpstream(),
  await startUpstream(),
  await startCollector(),
];
const workers = await startFixture("secrets", {
  API_URL: api.url,
  MCP_URL: server.url,
  OTEL_EXPORTER_OTLP_ENDPOINT: collector.url,
});
const url = workers.url("secrets");
afterAll(async () => {
  await workers.close();
  for (const one of [api, server, collector]) one.close();
});

// Each piece of a secret starts with TELL, which no encoding changes, so one search finds a secret
// in any form, whole or cut. The other pattern is TELL as Basic encodes it.
const TELL = "Zq9";
const LEAK = new RegExp(`(${TELL}|${btoa(`user:${TELL}`).slice(4, 10)}).{0,80}`, "i");
const ASCII = [...`"'\\/%+&=?#<>:;,~!*()$ `.split(""), "%41", "\\n", "&lt;", "-", ""];
const secretOf = (marks: string[]) =>
  fc
    .array(fc.tuple(fc.constantFrom(...marks), fc.nat(1e6)), { minLength: 2, maxLength: 4 })
    .map((pieces) => pieces.map(([mark, n]) => `${TELL}${n}${mark}x${n % 7}`).join(""));
const unicodeSecret = secretOf([...ASCII, "é", "ß", "密", "🔑"]);
const oneOf = (names: readonly string[]) => fc.constantFrom(...names);

const scenario = fc.record({
  ascii: secretOf(ASCII),
  unicode: unicodeSecret,
  sessionToken: unicodeSecret,
  callerKey: secretOf(ASCII.filter((mark) => mark !== " ")),
  encoding: oneOf(Object.keys(ENCODINGS)),
  httpPlace: oneOf(Object.keys(HTTP_PLACES)),
  mcpPlace: fc.constantFrom(...MCP_PLACES),
  reader: oneOf(["text", "json"]),
  ending: oneOf(["pass", "return", "note", "fail", "throw"]),
  kind: oneOf(["fail", "throw", "return"]),
  // Puts the echo across a cut: an excerpt's, the budget's, the log's or an MCP error's.
  padding: fc.oneof(
    fc.constant(0),
    fc
      .tuple(fc.constantFrom(500, 680, 1000, 2000, 4000), fc.nat(70))
      .map(([cut, back]) => cut - back),
  ),
});
type Scenario = typeof scenario extends fc.Arbitrary<infer Value> ? Value : never;

let records = 0;

/** Calls every tool, and gives all that came back. `marker` is planted too, but is no secret. */
async function play(plan: Scenario, marker = "") {
  const { ascii, unicode, sessionToken, callerKey, ending, kind } = plan;
  const echo = (value: string) =>
    marker + ".".repeat(plan.padding) + ENCODINGS[plan.encoding]!(value);
  api.reply((request, response) => {
    const from = new URL(request.url, api.url).searchParams.get("from");
    if (from) return { message: request.url };
    return HTTP_PLACES[plan.httpPlace]!(echo(credentialsIn(request)), response);
  });
  server.reply((request, response) => {
    const known = [ascii, unicode, ...(plan.mcpPlace === "login" ? [] : [sessionToken])];
    return answerMcp(request, response, plan.mcpPlace, echo(known.join(" ")), {
      sessionToken,
      pauseMs: marker ? 500 : 20,
    });
  });
  const vars = {
    ASCII: ascii,
    UNICODE: unicode,
    HOOK_URL: `${api.url}/${encodeURIComponent(unicode)}?key=${encodeURIComponent(ascii)}`,
    TOOLMASK_API_KEYS: [keyEntry(callerKey, `caller${marker}`, ["toolmask:host"])],
  };
  await fetch(url, { method: "PUT", body: JSON.stringify(vars) });

  const call = async (name: string, args: object, key = callerKey) => {
    const headers = { authorization: `Bearer ${key}`, "x-conversation-id": randomUUID() };
    const params = { name, arguments: args, _meta: { progressToken: 1 } };
    const response = await rpc(url, "tools/call", params, headers);
    records++;
    expect(response.status).toBe(key === callerKey ? 200 : 401);
    return JSON.stringify([...response.headers]) + (await response.text());
  };
  const tools = ["bearer", "basic", "header", "query", "url"].map(
    (name) => `${name}_${plan.reader}`,
  );
  const answers = await Promise.all([
    ...[...tools, "thrower"].map((name) => call(name, { ending, kind })),
    call("reply", {}),
    call("reply", {}, `${callerKey}0`),
  ]);
  // Each secret did reach its upstream, and the caller's key reached none.
  const received = api.seen.map(credentialsIn);
  expect(
    received.filter((one) => one.includes(ascii) || one.includes(unicode)).length,
  ).toBeGreaterThanOrEqual(5);
  expect(server.seen.map(({ body }) => body).join()).toContain(JSON.stringify(unicode));
  if (![ascii, unicode, sessionToken].some((one) => one.includes(callerKey)))
    expect([...received, ...server.seen.map(credentialsIn)].join()).not.toContain(callerKey);
  return answers.join("\n");
}

async function written() {
  await vi.waitFor(() => expect(collector.logs()).toHaveLength(records), { timeout: 15_000 });
  await vi.waitFor(() => expect(collector.seen.length % 3).toBe(0), 5000);
  const sent = (signal: string) =>
    collector.seen.flatMap(({ url: path, body }) => (path.endsWith(signal) ? body : [])).join("\n");
  const signals = { spans: sent("traces"), metrics: sent("metrics"), logs: sent("logs") };
  return { console: workers.logs.join("\n"), ...signals };
}

test("no secret is in any result, error, progress message, log, span or metric", async () => {
  const property = fc.asyncProperty(scenario, async (plan) => {
    const from = workers.logs.length;
    const seen = [await play(plan), ...workers.logs.slice(from)].join("\n");
    expect(LEAK.exec(seen)?.[0]).toBeUndefined();
  });
  await fc.assert(property, { seed: 4, numRuns: 100, endOnFailure: true });
  for (const text of Object.values(await written())) expect(LEAK.exec(text)?.[0]).toBeUndefined();
});

test("the same search finds a marker that is no secret, in every place", async () => {
  const [sample] = await fc.sample(scenario, { seed: 4, numRuns: 1 });
  const plan = { ...sample!, httpPlace: "readable", ending: "pass", padding: 0 };
  const answers = (await play({ ...plan, mcpPlace: "result" }, `${TELL}marker`)).split("\n");
  for (const place of ['"isError":true', "notifications/progress", '"_meta":{"echo"'])
    expect(answers.filter((line) => line.includes(place)).join(), place).toMatch(LEAK);
  for (const text of Object.values(await written())) expect(text).toMatch(LEAK);
});
