import { once } from "node:events";
import { afterAll, expect, test, vi } from "vitest";
import { relay } from "../../../cli/stdio/relay.ts";
import { startUpstream } from "../../support/upstream.ts";
import type { Handler } from "../../support/upstream.ts";

const worker = await startUpstream();
afterAll(worker.close);

function start(handler: Handler) {
  vi.spyOn(console, "error").mockImplementation(() => {});
  worker.reply(handler);
  const lines: string[] = [];
  const endpoint = async () => ({ url: new URL(worker.url), headers: { authorization: "key" } });
  return { lines, send: relay(endpoint, (line) => lines.push(line)) };
}

const request = (id: number, method: string, params = {}) =>
  JSON.stringify({ jsonrpc: "2.0", id, method, params });

test("messages pass as text, and those after initialize carry its session", async () => {
  const { lines, send } = start(({ body }, response) => {
    if (!body.includes("initialize"))
      return response.end('{"jsonrpc":"2.0",\r\n"id":1,"result":{"n":9007199254740993}}');
    response.setHeader("mcp-session-id", "s");
    return { jsonrpc: "2.0", id: 0, result: { protocolVersion: "2025-06-18" } };
  });
  const call = '{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"n":9007199254740993}}';
  await Promise.all([send(request(0, "initialize")), send(call)]);
  expect(worker.seen[1]).toMatchObject({
    body: call,
    headers: { authorization: "key", "mcp-session-id": "s", "mcp-protocol-version": "2025-06-18" },
  });
  expect(lines[1]).toBe('{"jsonrpc":"2.0","id":1,"result":{"n":9007199254740993}}');
});

const refusal = '{"jsonrpc":"2.0","id":null,"error":{"code":-32000,"message":"Not valid."}}';

test.each<[string, Handler]>([
  ["Not valid.", (_, response) => response.writeHead(401).end(refusal)],
  ["HTTP 502", (_, response) => response.writeHead(502).end("<html>")],
  ["HTTP 307", (_, response) => response.writeHead(307, { location: worker.url }).end()],
  ["may have run", (_, response) => response.destroy()],
])("a call that fails is answered under its id: %s", async (message, handler) => {
  const { lines, send } = start(handler);
  await send(request(7, "tools/call"));
  expect(lines.map((line) => JSON.parse(line))).toMatchObject([
    { id: 7, error: { message: expect.stringContaining(message) } },
  ]);
  expect(worker.seen).toHaveLength(1);
});

test("a line that is no message is refused here", async () => {
  const { lines, send } = start(() => ({}));
  for (const line of ["{", "\r", "null", "[]"]) await send(line);
  expect(lines.map((line) => JSON.parse(line).error.code)).toEqual([-32700, -32600, -32600]);
  expect(worker.seen).toEqual([]);
});

test("a cancelled call loses its connection, and gets no answer", async () => {
  const arrived = Promise.withResolvers<{ closed: Promise<unknown> }>();
  const { lines, send } = start((_, response) =>
    arrived.resolve({ closed: once(response, "close") }),
  );
  const call = send(request(7, "tools/call"));
  const { closed } = await arrived.promise;
  await send('{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":7}}');
  await Promise.all([call, closed]);
  expect(lines).toEqual([]);
});
