import type { ServerResponse } from "node:http";
import * as v from "valibot";
import { describe, expect, onTestFinished, test } from "vitest";
import { callMask, defineMask, narrow } from "../../../shared/index.ts";
import type { MaskError } from "../../../shared/index.ts";
import { UNCERTAIN } from "../../../shared/mask/pipeline.ts";
import { mcp } from "../../../shared/mcp.ts";
import { startUpstream } from "../../support/upstream.ts";

const lock = { format: 1, tools: { save: { inputSchema: { type: "object" } } } } as const;
type Reply = (id: number, response: ServerResponse, method: string) => unknown;

const json = (response: ServerResponse, body: string, status = 200) =>
  response.writeHead(status, { "content-type": "application/json" }).end(body);

/** A 2025-era server with sessions, whose replies are written by hand. */
async function serverThat(reply: Reply) {
  const methods: string[] = [];
  const upstream = await startUpstream(({ body }, response) => {
    const { id, method, params } = JSON.parse(body);
    if (method === "server/discover") return response.writeHead(400).end();
    if (id === undefined) return response.writeHead(202).end();
    methods.push(method);
    if (method !== "initialize") return reply(id, response, method);
    response.setHeader("mcp-session-id", crypto.randomUUID());
    const result = { ...params, capabilities: { tools: {} }, serverInfo: params.clientInfo };
    return { jsonrpc: "2.0", id, result };
  });
  onTestFinished(upstream.close);
  const { save } = mcp({ name: "up", url: upstream.url, lock, labels: [], stateful: false }).tools;
  const failure = () =>
    callMask(narrow(save), {}).then(
      () => expect.unreachable(),
      (error: MaskError) => error,
    );
  return { save, failure, methods };
}

const errorOf = (code: number, message: string): Reply => {
  return (id) => ({ jsonrpc: "2.0", id, error: { code, message } });
};
const toolError = (text: string): Reply => {
  return (id) => ({
    jsonrpc: "2.0",
    id,
    result: { isError: true, content: [{ type: "text", text }] },
  });
};

test.for<[string, Reply]>([
  ["an internal error", errorOf(-32603, "Internal error")],
  ["a closed connection behind a gateway", errorOf(-32000, "Connection closed")],
  ["a code of its own", errorOf(1, "boom")],
  ["a result that its SDK refused", errorOf(-32602, "Invalid tools/call result: content")],
  ["an internal error as a result", toolError("MCP error -32603: boom")],
  ["a failed output check", toolError("MCP error -32602: Output validation error: id")],
  ["an exception in the tool", toolError("The mail could not be sent")],
  ["a result that is no result", (id) => ({ jsonrpc: "2.0", id, result: { content: 7 } })],
])("a write that meets %s may have happened", async ([, reply]) => {
  const { failure, methods } = await serverThat(reply);
  const { message } = await failure();
  expect(message).toContain(UNCERTAIN);
  expect(message).not.toContain("Check the arguments");
  expect(methods).toEqual(["initialize", "tools/call"]);
});

test.for<[string, Reply, RegExp]>([
  ["bad arguments", errorOf(-32602, "Invalid params"), /Check the arguments/],
  ["a failed input check", toolError("MCP error -32602: Input validation error: id"), /: id$/],
  [
    "a rate limit whose page is no text",
    (_, response) => response.writeHead(429, { "retry-after": "7" }).end(Buffer.from([0xff, 0xff])),
    /Try again in 7 s/,
  ],
  [
    "a missing scope",
    (_, response) =>
      response.writeHead(403, { "www-authenticate": 'Bearer error="insufficient_scope"' }).end(),
    /denied access/,
  ],
])("a write that meets %s did not happen", async ([, reply, prompt]) => {
  const { message } = await (await serverThat(reply)).failure();
  expect(message).toMatch(prompt);
  expect(message).not.toContain(UNCERTAIN);
});

test.for([
  [-32020, "Mcp-Param-owner is missing"],
  [-32601, "Tool save requires task augmentation"],
  [-32602, "Unknown tool: save"],
] as const)("error %i (%s) tells the operator to pin again", async ([code, message]) => {
  const { kind, facts } = await (await serverThat(errorOf(code, message))).failure();
  expect(kind).toBe("config");
  expect(facts).toMatchObject({ uncertain: false, detail: expect.stringContaining(message) });
  expect(facts.detail).toContain("toolmask pin up");
});

test("a missing method that comes with HTTP 404 is no lost endpoint", async () => {
  const { failure } = await serverThat((id, response) =>
    json(response, JSON.stringify({ jsonrpc: "2.0", id, error: { code: -32601 } }), 404),
  );
  expect((await failure()).facts.detail).toContain("toolmask pin up");
});

test("Cloudflare's own 404 is no lost session", async () => {
  const { failure, methods } = await serverThat((_, response) =>
    response.writeHead(404).end("error code: 1042"),
  );
  expect((await failure()).kind).toBe("config");
  expect(methods).toEqual(["initialize", "tools/call"]);
});

test("a 400 for one request leaves a living session alone", async () => {
  const { failure, methods } = await serverThat((id, response, method) =>
    method === "ping" ? { jsonrpc: "2.0", id, result: {} } : response.writeHead(400).end(),
  );
  expect((await failure()).message).toContain("Check the arguments");
  expect(methods).toEqual(["initialize", "tools/call", "ping"]);
});

test("a reply that is not for the call is a quick error", async () => {
  const { failure } = await serverThat((_, response) => response.writeHead(202).end());
  expect((await failure()).message).toContain(UNCERTAIN);
});

describe.each<[string, (response: ServerResponse, body: string) => unknown]>([
  ["JSON", json],
  [
    "a stream",
    (response, body) =>
      response
        .writeHead(200, { "content-type": "text/event-stream" })
        .end(`: hello\r\nevent: message\r\ndata: ${body.replace(",", ",\r\ndata: ")}\r\n\r\n`),
  ],
])("structuredContent in %s", (_, send) => {
  test("keeps large numbers, and the digits of long integers", async () => {
    const data = '{"kg":5.97e24,"ids":[9007199254740993,-123456789012345678901234],"é":7}';
    const { save } = await serverThat((id, response) =>
      send(
        response,
        `{"jsonrpc":"2.0","id":${id},"result":{"content":[],"structuredContent":${data}}}`,
      ),
    );
    const mask = defineMask({
      name: "raw",
      version: "1.0.0",
      description: "Shows it.",
      input: v.object({}),
      output: v.object({ json: v.string() }),
      uses: { save },
    }).run(async ({ call }) => ({ json: JSON.stringify((await call.save({})).structuredContent) }));
    expect(JSON.parse((await callMask(mask, {})).json)).toEqual({
      kg: 5.97e24,
      ids: ["9007199254740993", "-123456789012345678901234"],
      é: 7,
    });
  });
});
