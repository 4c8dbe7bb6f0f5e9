import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, beforeEach, expect, onTestFinished, test, vi } from "vitest";
import { CLIENTS, connect, HOST_KEYS, keyEntry, rpc } from "../support/clients.ts";
import { startUpstream } from "../support/upstream.ts";
import { startCollector, startFixture } from "./collector.ts";

const ITEM = { title: "A title", unused: "x".repeat(500) };
const DURATION = "mcp.server.operation.duration";
const CONVERSATION = { "x-conversation-id": crypto.randomUUID() };
const api = await startUpstream(({ url }, response) =>
  url.endsWith("missing") ? response.writeHead(404).end("upstream-words") : ITEM,
);
const collector = await startCollector();
const workers = await startFixture("traced", {
  API_URL: api.url,
  TOOLMASK_API_KEYS: [...HOST_KEYS, keyEntry("user-key", "user")],
  OTEL_EXPORTER_OTLP_ENDPOINT: `${collector.url}/otlp/`,
  OTEL_EXPORTER_OTLP_HEADERS: "authorization=Basic%20a2V5==,x-team=tools",
  OTEL_RESOURCE_ATTRIBUTES: "deployment.environment.name=test",
});
const url = workers.url("traced");
beforeEach(() => collector.reply(() => ({})));
afterAll(async () => {
  await workers.close();
  for (const server of [api, collector]) server.close();
});

const until = (check: () => void) => vi.waitFor(check, { timeout: 15_000 });
const arrived = (calls: number, spans: number) =>
  until(() => {
    expect(collector.logs()).toHaveLength(calls);
    expect(collector.spans()).toHaveLength(spans);
    expect(collector.points(DURATION).reduce((sum, { count }) => sum + count, 0)).toBe(calls);
  });
const parent = (digit: string, flags = "01") => `00-${digit.repeat(32)}-${"b".repeat(16)}-${flags}`;
const lookup = (id = "7", times = 1) => ({ name: "lookup", arguments: { id, times } });
const send = async (params: object, headers = {}, to = url) =>
  (await rpc(to, "tools/call", params, { ...CONVERSATION, ...headers })).text();

test.each(CLIENTS)("a call by the %s client gives spans, metrics and a log", async (version) => {
  const { client, close } = await connect(url, version, { traceparent: parent("c") });
  await client.callTool({ ...lookup("7", 2), _meta: { traceparent: parent("a") } });
  await close();
  await arrived(1, 3);

  const [call, ...operations] = collector.spans();
  const dimensions = {
    "mcp.method.name": "tools/call",
    "mcp.protocol.version": version === "1.x" ? "2025-11-25" : "2026-07-28",
    "gen_ai.operation.name": "execute_tool",
    "gen_ai.tool.name": "lookup",
    "toolmask.mask.version": "1.2.3",
    "toolmask.caller": "test-host",
    "toolmask.decision": "allow",
  };
  const [raw, size] = [2 * JSON.stringify(ITEM).length, '{"title":"A title"}'.length];
  const attributes = { ...dimensions, "toolmask.raw.size": raw, "toolmask.result.size": size };
  const traceId = "a".repeat(32);
  expect(call).toMatchObject({
    name: "tools/call lookup",
    kind: 2,
    traceId,
    parentSpanId: "b".repeat(16),
    attributes,
    resource: { "service.name": "traced", "deployment.environment.name": "test" },
  });
  expect(call.status.code).toBeUndefined();
  expect(Math.abs(call.startTimeUnixNano / 1e6 - Date.now())).toBeLessThan(60_000);
  for (const span of operations) {
    expect(span).toMatchObject({ name: "api GET /items/{id}", traceId, parentSpanId: call.spanId });
    expect(BigInt(span.startTimeUnixNano)).toBeGreaterThanOrEqual(BigInt(call.startTimeUnixNano));
    expect(BigInt(span.endTimeUnixNano)).toBeLessThanOrEqual(BigInt(call.endTimeUnixNano));
  }
  expect(collector.logs()).toMatchObject([
    { eventName: "toolmask.call", traceId, spanId: call.spanId, attributes },
  ]);
  expect(collector.points(DURATION)).toMatchObject([
    { unit: "s", aggregationTemporality: 1, attributes: dimensions },
  ]);
  expect(collector.points("toolmask.raw.size")).toMatchObject([{ sum: raw }]);
  expect(collector.points("toolmask.result.size")).toMatchObject([{ sum: size }]);
  expect(collector.seen.find((one) => one.url === "/otlp/v1/traces")!.headers).toMatchObject({
    authorization: "Basic a2V5==",
    "x-team": "tools",
  });
  expect(JSON.stringify(api.seen)).not.toContain("traceparent");
});

test("a malformed traceparent is ignored, and an unsampled call has no spans", async () => {
  await send({ ...lookup(), _meta: { traceparent: "00-nonsense" } }, { traceparent: parent("c") });
  await send(lookup(), { traceparent: parent("0") });
  await send(lookup(), { traceparent: parent("d", "00") });
  await arrived(3, 4);
  const [joined, fresh] = collector.spans().filter(({ kind }) => kind === 2);
  expect(joined.traceId).toBe("c".repeat(32));
  expect(fresh.traceId).toMatch(/[1-9a-f]/);
  expect(fresh.parentSpanId).toBeUndefined();
  expect(collector.logs()[2].traceId).toBe("d".repeat(32));
});

test("a failure is marked, with no argument, URL or upstream text", async () => {
  await send(lookup("argument-missing"));
  await arrived(1, 2);
  expect(collector.spans()).toMatchObject([
    { status: { code: 2 }, attributes: { "error.type": "tool_error" } },
    { status: { code: 2 }, attributes: { "http.response.status_code": 404 } },
  ]);
  expect(workers.logs.join()).toContain(collector.logs()[0].attributes["toolmask.ref"]);
  const sent = collector.seen.map(({ body }) => body).join();
  expect(sent).not.toMatch(/argument-missing|upstream-words|127\.0\.0\.1/);
});

test("a taint refusal shows on the call and on the operation", async () => {
  await send({ name: "leak" });
  await arrived(1, 3);
  const denied = { "toolmask.decision": "deny", "toolmask.outcome": "tainted" };
  expect(collector.spans()).toMatchObject([
    { attributes: { ...denied, "toolmask.taint": "refused" } },
    { name: "api GET /inbox", attributes: { "toolmask.decision": "allow" } },
    { name: "api POST /posts", attributes: { ...denied, "toolmask.labels": ["egress"] } },
  ]);
});

test.each([
  ["unauthenticated", { authorization: "Bearer wrong" }],
  ["origin", { origin: "https://example.com" }],
])("a denial (%s) is a log and no more", async (outcome, headers) => {
  await send(lookup(), headers);
  const attributes = { "toolmask.decision": "deny", "toolmask.outcome": outcome };
  await until(() =>
    expect(collector.logs()).toMatchObject([{ eventName: "toolmask.denied", attributes }]),
  );
  expect(collector.seen).toHaveLength(1);
});

test("a forbidden call is a span in the caller's trace", async () => {
  const params = { name: "tenant", _meta: { traceparent: parent("e") } };
  await send(params, { authorization: "Bearer user-key", "x-tenant-id": "other" });
  await arrived(1, 1);
  const attributes = {
    "error.type": "403",
    "toolmask.caller": "user",
    "toolmask.decision": "deny",
  };
  expect(collector.spans()).toMatchObject([
    { name: "tools/call tenant", traceId: "e".repeat(32), attributes },
  ]);
});

test("an unknown tool is a denial that does not repeat the caller's text", async () => {
  await send({ name: "made_up" });
  await arrived(1, 1);
  expect(collector.spans()).toMatchObject([
    { name: "tools/call", attributes: { "rpc.status_code": "-32602" } },
  ]);
});

test("parallel calls share exports, and a call has 128 operation spans at most", async () => {
  await Promise.all(Array.from({ length: 30 }, () => send(lookup())));
  await send(lookup("7", 130));
  await arrived(31, 60 + 129);
  expect(collector.seen.length).toBeLessThan(30);
});

async function another(worker: string, vars: object) {
  const started = await startFixture(worker, { API_URL: api.url, ...vars });
  onTestFinished(started.close);
  const works = async () =>
    expect(
      JSON.parse(await send(lookup(), {}, started.url(worker))).result.structuredContent,
    ).toEqual({
      title: ITEM.title,
    });
  const lost = (cause: string) => until(() => expect(started.logs.join()).toContain(cause));
  return { works, lost, logs: started.logs };
}

test("calls go on while the collector hangs, refuses, redirects or is gone", async () => {
  const broken = await startUpstream(() => undefined);
  const { works, lost, logs } = await another("traced", {
    OTEL_EXPORTER_OTLP_ENDPOINT: `${broken.url}/key-in-path`,
    OTEL_EXPORTER_OTLP_TIMEOUT: 2500,
  });
  await works();
  await until(() => expect(broken.seen).toHaveLength(3));
  await works();
  expect(logs.join()).not.toContain("telemetry_lost");
  await lost("took over 2500 ms");
  for (const status of [401, 307]) {
    broken.reply((_, response) => response.writeHead(status, { location: collector.url }).end());
    await works();
    await lost(`HTTP ${status}`);
  }
  broken.close();
  await works();
  await lost("The request failed");
  await works();
  expect(collector.seen).toEqual([]);
  expect(logs.join()).not.toContain("key-in-path");
});

test("with no endpoint it is off", async () => {
  const { works, logs } = await another("traced", {});
  await works();
  await sleep(1500);
  expect(logs.join()).not.toContain("telemetry_lost");
});

test("it exports through a binding, and a signal can be turned off", async () => {
  const { works } = await another("bound", {
    RELAY_TO: collector.url,
    OTEL_TRACES_EXPORTER: "none",
  });
  await works();
  await arrived(1, 0);
  expect(collector.points(DURATION)[0].attributes).not.toHaveProperty(["toolmask.caller"]);
});
