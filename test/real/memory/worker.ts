import {
  bytes,
  csv,
  defineMask,
  env,
  fileData,
  http,
  narrow,
  open,
  secret,
  serve,
  showFile,
  xml,
} from "toolmask";
import type { Mask, OperationOptions } from "toolmask";
import { mcp } from "toolmask/mcp";
import * as v from "valibot";

const connection = { labels: [], headers: { "x-key": secret("API_KEY") } };
const api = http({ name: "api", baseUrl: env("API_URL"), timeoutMs: 60_000, ...connection });
const about = (name: string) => ({ name, version: "1.0.0", description: "For a test." });
const output = v.object({ got: open(v.unknown()) });

const id = v.union([v.number(), v.null()]);
const row = v.object({ a: id, b: id, c: id, d: id, e: id, f: id });
const rows = v.union([v.array(row), v.string()]);

/** Gives the whole answer back, so that it is also redacted and cut. */
const read = (name: string, response: OperationOptions["response"]) =>
  defineMask({
    ...about(name),
    input: v.object({}),
    output,
    uses: { get: api.get("/", { response }) },
  }).run(async ({ call }) => ({ got: await call.get() }));

const words = v.object({
  a: v.string(),
  b: v.string(),
  c: v.string(),
  d: v.string(),
  e: v.string(),
});
const download = defineMask({
  ...about("read_file"),
  input: v.object({}),
  output: fileData(),
  render: showFile,
  uses: { get: api.get("/", { response: bytes() }) },
}).run(({ call }) => call.get());

const input = v.object({ rows: v.optional(rows), any: v.optional(v.unknown()) });
const send = defineMask({
  ...about("send"),
  input,
  output,
  uses: { post: api.post("/", { body: input }) },
}).run(async ({ input, call }) => (await call.post({ body: input }), { got: input }));

const numbers = { type: "object", additionalProperties: { type: "number" } };
const { tools } = mcp({
  name: "upstream",
  url: env("API_URL"),
  ...connection,
  lock: {
    format: 1,
    tools: {
      plain: { description: "Plain.", inputSchema: { type: "object" } },
      typed: {
        description: "Typed.",
        inputSchema: { type: "object" },
        outputSchema: { type: "object", properties: { any: {}, numbers } },
      },
    },
  },
});

export default serve({
  masks: [
    send,
    narrow(send, { name: "send_narrowed" }),
    read("read_rows", rows),
    read("read_any", v.unknown()),
    read("read_csv", csv(v.array(words))),
    read("read_xml", xml(v.object({ r: v.object({ i: v.array(v.partial(words)) }) }))),
    download,
    narrow(tools.plain, { name: "relay" }),
    narrow(tools.plain, { name: "relay_picked", pick: ["a"] }),
    narrow(tools.typed, { name: "relay_typed" }),
  ] as Mask[],
});
