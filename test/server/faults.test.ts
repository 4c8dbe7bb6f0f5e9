import { request } from "node:http";
import type { ServerResponse } from "node:http";
import { Readable } from "node:stream";
import { gzipSync } from "node:zlib";
import { afterEach, beforeAll, expect, test, vi } from "vitest";
import { useFixture } from "../mask/setup.ts";
import { connect, HOST_KEY, rpc } from "../support/clients.ts";
import { leaveDuring } from "../support/leave.ts";

const world = useFixture();
let mcp: Awaited<ReturnType<typeof connect>>;
beforeAll(async () => void (mcp = await connect(world.url)));

afterEach(async () => {
  world.api.reply(() => ({ fine: true }));
  expect((await mcp.call("raw", { operation: "get" })).data).toEqual({ got: { fine: true } });
});

function* endless(chunk: string, count = 1e5) {
  for (let sent = 0; sent < count; sent++) yield chunk;
}
const bomb = gzipSync(`"${"a".repeat(200_000_000)}"`);
const drip = (response: ServerResponse) => {
  const timer = setInterval(() => response.write(" "), 20);
  response.on("close", () => clearInterval(timer));
};

const FAULTS: [string, string, RegExp, (response: ServerResponse) => unknown][] = [
  ["hangs", "quickGet", /did not answer in time/, () => {}],
  ["drips bytes", "quickGet", /did not answer in time/, drip],
  [
    "resets in mid-body",
    "text",
    /could not be reached/,
    (response) =>
      response
        .writeHead(200, { "content-length": 99 })
        .write("abc", () => response.socket!.resetAndDestroy()),
  ],
  [
    "closes before its declared length",
    "text",
    /could not be reached/,
    (response) =>
      response.writeHead(200, { "content-length": 99 }).write("abc", () => response.socket!.end()),
  ],
  [
    "closes in mid-chunks",
    "text",
    /could not be reached/,
    (response) => response.write("abc", () => response.socket!.end()),
  ],
  [
    "sends endless JSON",
    "get",
    /too large/,
    (response) => Readable.from(endless("[1],".repeat(16_000))).pipe(response),
  ],
  [
    "sends highly compressed JSON",
    "get",
    /too large/,
    (response) =>
      response
        .writeHead(200, { "content-encoding": "gzip", "content-length": bomb.length })
        .end(bomb),
  ],
  ["sends invalid JSON", "get", /cannot read/, (response) => response.end('{"a":')],
  [
    "sends JSON nested 100,000 deep",
    "get",
    /nested too deep/,
    (response) => response.end("[".repeat(1e5) + "]".repeat(1e5)),
  ],
  [
    "answers 429",
    "get",
    /limiting requests. Try again in 60 s/,
    (response) => response.writeHead(429, { "retry-after": "60" }).end(),
  ],
  ["answers 503", "get", /having trouble/, (response) => response.writeHead(503).end()],
];

test.each(FAULTS)("an upstream that %s", async (_, operation, prompt, misbehave) => {
  let open = 0;
  world.api.reply((_request, response) => {
    open++;
    response.on("close", () => open--);
    misbehave(response);
  });
  // The client gives up well before the default timeout, so that cannot be what answers.
  const result = await mcp.call("raw", { operation }, { timeout: 6000 });
  expect(result).toMatchObject({ isError: true, text: expect.stringMatching(prompt) });
  await vi.waitFor(() => expect(open).toBe(0), { timeout: 5000 });
});

test.each([{ "content-length": 50_000_000 }, {}])(
  "a request of 50 MB, with the headers %j",
  async (declared) => {
    const headers = {
      authorization: `Bearer ${HOST_KEY}`,
      "content-type": "application/json",
      ...declared,
    };
    const status = await new Promise((resolve, reject) => {
      const call = request(world.url, { method: "POST", headers, agent: false }, (response) => {
        resolve(response.statusCode);
        call.destroy();
      });
      // The rest is held back: the answer must come without it, and a write after it would fail.
      call
        .on("error", reject)
        .write(" ".repeat("content-length" in declared ? 1000 : 4 * 1024 * 1024 + 1));
    });
    expect(status).toBe(413);
  },
);

test.each([
  [
    "an argument",
    (deep: string) => `{"name":"search","arguments":{"extra":${deep}}}`,
    /nested over 64 deep/,
  ],
  [
    "an argument of another type",
    (deep: string) => `{"name":"search","arguments":{"text":${deep}}}`,
    /text: must be string/,
  ],
  [
    "JSON in a string",
    (deep: string) => `{"name":"search","arguments":{"tags":"${deep}"}}`,
    /tags\[0\]: must be string/,
  ],
  ["_meta", (deep: string) => `{"name":"search","_meta":{"a":${deep}}}`, /structuredContent/],
  ["params", (deep: string) => deep, /"code":-32\d00/],
])("a request nested 10,000 deep in %s", async (_, params, answer) => {
  const body = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":${params("[".repeat(1e4) + "]".repeat(1e4))}}`;
  expect(await (await rpc(world.url, "", {}, {}, { body })).text()).toMatch(answer);
});

test("a request with a million wrong items gets a short answer", async () => {
  const result = await mcp.call("search", { tags: Array(1e6).fill(0) });
  expect(result.text).toMatch(/over 100000 values/);
});

test("when the client leaves, the upstream request ends and the call is audited", async () => {
  let closed = false;
  world.api.reply((_, response) => void response.on("close", () => (closed = true)));
  const params = { name: "raw", arguments: { operation: "get" } };
  await leaveDuring(world.url, params, () => expect(world.api.seen).toHaveLength(1));
  await vi.waitFor(() => expect(closed).toBe(true), { timeout: 5000 });
  await vi.waitFor(() => expect(world.workers.logs.join()).toContain('"outcome":"cancelled"'), {
    timeout: 5000,
  });
});

test("a client that leaves during the wait for a retry is audited, and nothing is retried", async () => {
  const audited = () => world.workers.logs.filter((line) => line.includes('"cancelled"')).length;
  const before = audited();
  let answered = 0;
  world.api.reply((_, response) => {
    response.writeHead(429, { "retry-after": "8" }).end(() => (answered = Date.now()));
  });
  const params = { name: "raw", arguments: { operation: "get" } };
  await leaveDuring(world.url, params, () =>
    expect(answered && Date.now() - answered).toBeGreaterThan(200),
  );
  await vi.waitFor(() => expect(audited()).toBe(before + 1), { timeout: 5000 });
  expect(world.api.seen).toHaveLength(1);
});
