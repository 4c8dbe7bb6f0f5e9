import { join } from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import { afterAll, afterEach, beforeEach, describe, expect, test, vi } from "vitest";
import { HOST_KEYS, rpc } from "../support/clients.ts";
import { startUpstream } from "../support/upstream.ts";
import { startWorkers } from "../support/workers.ts";
import type { Workers } from "../support/workers.ts";

// workerd ends when its heap passes this, which stands in for Cloudflare's limit on an isolate.
vi.stubEnv("MINIFLARE_WORKERD_V8_FLAGS", "--max-old-space-size=128");

const MIB = 1024 * 1024;
// Room for the message around a body.
const [REQUEST, ANSWER, REPLY] = [4 * MIB - 500, 8 * MIB - 500, 16 * MIB - 500];
const CUT = /Cut to fit/;
const TOO_MANY = /holds? over \d+ (values|objects and lists|different names)/;
const UNREADABLE = /cannot read/;

const api = await startUpstream();
let workers: Workers | undefined;
beforeEach(async () => {
  workers ??= await startWorkers({
    config: join(import.meta.dirname, "memory/wrangler.toml"),
    vars: { TOOLMASK_API_KEYS: HOST_KEYS, API_URL: api.url, API_KEY: "key-0123456789" },
  });
});
// A Worker that ran out of memory would fail every later test.
afterEach(async ({ task }) => {
  if (task.result?.state !== "fail") return;
  await workers?.close().catch(() => {});
  workers = undefined;
});
afterAll(async () => {
  await workers?.close();
  api.close();
});

const repeat = (item: string, count: number) => `[${`${item},`.repeat(count - 1)}${item}]`;
const fill = (item: string, bytes: number) =>
  repeat(item, Math.floor(bytes / (Buffer.byteLength(item) + 1)));
const each = (count: number, item: (at: number) => string) =>
  Array.from({ length: count }, (_, at) => item(at)).join();
const ROW = '{"a":1234567.5,"b":2345678.5,"c":3456789.5,"d":4567890.5,"e":5678901.5,"f":6789012.5}';

/** JSON of up to `bytes`, in the shapes that cost the most memory. */
const SHAPES = {
  // One such character makes V8 keep the whole text at two bytes each.
  "two-byte text": (bytes: number) => `"€${"a".repeat(bytes - 5)}"`,
  "short lines": (bytes: number) => `"€${"a\\n".repeat(bytes / 3 - 2)}"`,
  "ordinary rows": (bytes: number) => fill(ROW, bytes),
  "empty objects": (bytes: number) => fill("{}", bytes),
  zeros: (bytes: number) => fill("0", bytes),
  "deep nesting": () => "[".repeat(300_000) + "]".repeat(300_000),
  "objects up to the bound": () => repeat("{}", 399_000),
  "objects with keys of their own": () => `[${each(59_000, (at) => `{"k${at}":0}`)}]`,
  "more objects with keys of their own": () => `[${each(279_000, (at) => `{"k${at}":0}`)}]`,
  "values up to the bound": () => repeat("0.5", 1_999_000),
  "one wide object": () => `{${each(279_000, (at) => `"k${at}":"€ and more"`)}}`,
  "a wider object": (bytes: number) => `{${each(bytes / 14, (at) => `"k${at}":"a"`)}}`,
  "long integers": (bytes: number) => fill('{"id":9007199254740993,"b":"é€"}', bytes),
};
type Shape = keyof typeof SHAPES;

/** Makes six calls at once, each of which must be answered as `expected`. */
async function sixCalls(name: string, args: string, expected: RegExp, meta = "{}") {
  const params = `{"name":"${name}","arguments":${args},"_meta":${meta}}`;
  const body = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":${params}}`;
  // This process is too busy to see that an idle connection was closed, so it keeps none.
  const headers = { connection: "close" };
  const call = async () => (await rpc(workers!.url("memory"), "", {}, headers, { body })).text();
  for (const answer of await Promise.all(Array.from({ length: 6 }, call))) {
    expect(answer.length).toBeLessThan(200_000);
    const ref = /\(ref (\w+)\)/.exec(answer)?.[1];
    const logged = workers!.logs.find((line) => ref && line.includes(ref)) ?? "";
    expect(expected.test(answer), `${answer.slice(0, 300)}\n${logged}`).toBe(true);
  }
}

/** An upstream that answers once six requests are waiting, or when it is clear that no more come. */
function answerTogether(answer: (request: any) => [type: string, ...parts: (string | Buffer)[]]) {
  const all = Promise.withResolvers<void>();
  let waiting = 0;
  api.reply(async ({ body }, response) => {
    const request = body.length < 1000 && body ? JSON.parse(body) : {};
    const { id, method } = request;
    if (method === "initialize") {
      const serverInfo = { name: "upstream", version: "1" };
      const result = { protocolVersion: "2025-11-25", capabilities: { tools: {} }, serverInfo };
      return { jsonrpc: "2.0", id, result };
    }
    if (method && id === undefined) return response.writeHead(202).end();
    if (method && method !== "tools/call")
      return { jsonrpc: "2.0", id, error: { code: -32601, message: "Not found" } };
    if (++waiting === 6) all.resolve();
    await Promise.race([all.promise, pause(300)]);
    const [type, ...parts] = answer(request);
    response.setHeader("content-type", type);
    for (const part of parts) response.write(part);
    return response.end();
  });
}

describe("six requests of 4 MiB", () => {
  beforeEach(() => answerTogether(() => ["application/json", "{}"]));

  describe.each(["send", "send_narrowed"])("to %s", (name) => {
    test("99,000 empty rows get their first problem", () =>
      sixCalls(name, `{"rows":${repeat("{}", 99_000)}}`, /rows\[0\]\.a: required/));

    test.each<[Shape, RegExp]>([
      ["two-byte text", CUT],
      ["ordinary rows", TOO_MANY],
      ["empty objects", TOO_MANY],
      ["deep nesting", /nested/],
    ])("%s", (shape, expected) => sixCalls(name, `{"any":${SHAPES[shape](REQUEST)}}`, expected));

    test("as many values as a call may have", () =>
      sixCalls(name, `{"any":[${each(49_000, (at) => `{"k${at}":"€${"a".repeat(65)}"}`)}]}`, CUT));
  });

  test("values outside the arguments", () =>
    sixCalls("send", "{}", /"got":\{\}/, `{"x":[${each(59_000, (at) => `{"k${at}":0}`)}]}`));
});

describe("six HTTP answers of 8 MiB", () => {
  const read = (name: string, json: string, expected: RegExp) => {
    const bytes = Buffer.from(json);
    answerTogether(() => ["application/json", bytes]);
    return sixCalls(name, "{}", expected);
  };

  test("75,000 rows whose numbers arrive as strings", () =>
    read("read_rows", repeat(ROW.replace(/(\d{3})(\d+\.5)/g, '"$2"'), 75_000), UNREADABLE));
  test("a list of a million nulls", () => read("read_rows", repeat("null", 1e6), UNREADABLE));
  test("rows that fit their schema", () => read("read_rows", fill(ROW, ANSWER), CUT));

  test.each<[Shape, RegExp]>([
    ["two-byte text", CUT],
    ["short lines", CUT],
    ["empty objects", TOO_MANY],
    ["zeros", TOO_MANY],
    ["deep nesting", /nested/],
    ["objects up to the bound", CUT],
    ["objects with keys of their own", CUT],
    ["values up to the bound", CUT],
    ["one wide object", CUT],
    ["a wider object", TOO_MANY],
    ["more objects with keys of their own", TOO_MANY],
    ["long integers", CUT],
  ])("%s", (shape, expected) => read("read_any", SHAPES[shape](ANSWER), expected));
});

describe("six CSV, XML or binary answers of 8 MiB", () => {
  const filled = (start: string, piece: string, end = "") =>
    start + piece.repeat((ANSWER - 100) / Buffer.byteLength(piece)) + end;
  const header = "a,b,c,d,e,€\n";
  const attributes = each(499, (at) => ` k${at}=""`).replaceAll(",", "");

  test.each<[string, string, () => string, RegExp]>([
    [
      "rows up to the bound",
      "csv",
      () => header + "abcdef,bcdefg,cdefgh,defghi,efghij,\n".repeat(199_000),
      CUT,
    ],
    ["short rows", "csv", () => filled(header, "a,,,,,\n"), /holds over/],
    ["empty lines", "csv", () => filled(header, "\n"), /holds over/],
    ["one row of commas", "csv", () => filled(header, ","), /holds over/],
    ["stray quotes", "csv", () => filled(header, '"a'), /holds over/],
    ["doubled quotes", "csv", () => filled(header, `"${'""'.repeat(20)}",,,,,\n`), CUT],
    [
      "records up to the bound",
      "xml",
      () => `<r>€${'<i a="ab" b="bc" c="cd"><d>de</d></i>'.repeat(160_000)}</r>`,
      CUT,
    ],
    ["empty elements", "xml", () => filled("<r>", "<i/>", "</r>"), /holds over/],
    ["many attributes", "xml", () => filled("<r>", `<x${attributes}/>`, "</r>"), /"i":\[\]/],
    ["entities", "xml", () => filled("<r><i><a>€", "a&lt;", "</a></i></r>"), CUT],
    ["markup in text", "xml", () => filled("<r><i><a>€", "ab<b/>", "</a></i></r>"), /holds over/],
    ["a comment with no end", "xml", () => filled("<r><!--", "-a"), UNREADABLE],
    ["a file", "file", () => filled("", "é"), /left out/],
  ])("%s, as %s", (_, format, make, expected) => {
    const bytes = Buffer.from(make());
    answerTogether(() => ["application/octet-stream", bytes]);
    return sixCalls(`read_${format}`, "{}", expected);
  });
});

describe.each(["application/json", "text/event-stream"])(
  "six MCP replies of 16 MiB, as %s",
  (type) => {
    const relay = (name: string, result: string, expected: RegExp) => {
      const bytes = Buffer.from(result);
      const [start, end] = type === "text/event-stream" ? ["data: ", "\n\n"] : ["", ""];
      answerTogether(({ id }) => {
        const head = `${start}{"jsonrpc":"2.0","id":${JSON.stringify(id)},"result":`;
        return [type, head, bytes, `}${end}`];
      });
      return sixCalls(name, "{}", expected);
    };
    const block = (text: string) => `{"content":[{"type":"text","text":${text}}]}`;

    test.each<Shape>(["two-byte text", "short lines"])("%s", (shape) =>
      relay("relay", block(SHAPES[shape](REPLY)), CUT),
    );
    test.each(["relay", "relay_picked"])("rows as JSON text, to %s", (name) =>
      relay(name, block(JSON.stringify(fill(ROW, REPLY * 0.87))), CUT),
    );
    test("empty objects as JSON text", () =>
      relay("relay", block(`"${fill("{}", REPLY)}"`), /Cut to fit|holds over/));
    test("many blocks", () =>
      relay("relay", `{"content":${repeat('{"type":"text","text":"a"}', 399_000)}}`, /Cut|large/));

    test.each<[Shape, RegExp]>([
      ["two-byte text", CUT],
      ["ordinary rows", CUT],
      ["empty objects", TOO_MANY],
      ["deep nesting", /nested/],
      ["objects up to the bound", CUT],
      ["objects with keys of their own", CUT],
      ["values up to the bound", CUT],
      ["one wide object", CUT],
      ["a wider object", TOO_MANY],
      ["more objects with keys of their own", TOO_MANY],
      ["long integers", /Cut|holds over/],
    ])("%s, structured", (shape, expected) => {
      const result = `{"content":[],"structuredContent":{"any":${SHAPES[shape](REPLY * 0.9)}}}`;
      return relay("relay_typed", result, expected);
    });
    test("two-byte text, both structured and as JSON", () => {
      const data = `{"any":${SHAPES["two-byte text"](REPLY / 2 - 100)}}`;
      const result = `${block(JSON.stringify(data)).slice(0, -1)},"structuredContent":${data}}`;
      return relay("relay_typed", result, CUT);
    });
    test("a map in which every value is wrong", () => {
      const data = `{"numbers":{${each(279_000, (at) => `"k${at}":"a"`)}}}`;
      return relay("relay_typed", `{"content":[],"structuredContent":${data}}`, UNREADABLE);
    });
  },
);
