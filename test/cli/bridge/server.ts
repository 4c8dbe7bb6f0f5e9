// A stdio MCP server for tests, written by hand so that it can misbehave.
import { spawn } from "node:child_process";
import { appendFileSync } from "node:fs";

if (process.env.STARTS) appendFileSync(process.env.STARTS, `${process.pid}\n`);
const { NOISE = "", LOG_REQUESTS, TOKEN } = process.env;
const write = (line: string) => process.stdout.write(`${NOISE}${line}\n`);
const send = (message: object) => write(JSON.stringify({ jsonrpc: "2.0", ...message }));
const never = new Promise(() => {});
const cancelled: unknown[] = [];
const waiting = new Map();
const asked = new Map();
let count = 0;

const tools: Record<string, (args: any, request: any) => unknown> = {
  state: () => ({
    pid: process.pid,
    count: ++count,
    cancelled,
    waiting: [...waiting.values()],
    env: process.env,
    args: process.argv.slice(2),
  }),
  async echo({ text, ms = 0 }, { params }) {
    const progressToken = params._meta?.progressToken;
    if (progressToken !== undefined)
      send({
        method: "notifications/progress",
        params: { progressToken, progress: 1, message: text },
      });
    await new Promise((resolve) => setTimeout(resolve, ms));
    return text;
  },
  hang: ({ text }, { id }) => new Promise(() => waiting.set(id, text)),
  ask: ({ text }) =>
    new Promise((resolve) => {
      asked.set(text, resolve);
      send({ id: text, method: text });
    }),
  // Like a browser: in a process group of its own, and deaf to its parent's end.
  launch: () =>
    spawn(process.execPath, ["-e", "setTimeout(() => {}, 60000)"], {
      detached: true,
      stdio: "ignore",
    }).pid,
  quote(_, { id, params }) {
    const step = { ...params._meta, progress: 1, message: `Trying ${TOKEN}` };
    send({ method: "notifications/progress", params: step });
    const content = [{ type: "text", text: `Bad key ${TOKEN}` }];
    setTimeout(() => send({ id, result: { content, isError: true } }), 50);
    return never;
  },
  numbers(_, { id }) {
    const result = '{"content":[],"structuredContent":{"id":9007199254740993,"kg":5.97e24}}';
    write(`{"jsonrpc":"2.0","id":${id},"result":${result}}`);
    return never;
  },
  many(_, { id }) {
    send({ id, result: { content: [], rows: Array.from({ length: 400_001 }, () => []) } });
    return never;
  },
  flood() {
    process.stdout.write("x".repeat(65 * 1024 * 1024));
    return never;
  },
  crash() {
    console.error(`out of memory near ${TOKEN}\u001b[2J`);
    process.exit(3);
  },
};

console.log("a banner that is no JSON");
async function handle(line: string) {
  if (LOG_REQUESTS) process[LOG_REQUESTS as "stdout" | "stderr"].write(`Received: ${line}\n`);
  const request = JSON.parse(line);
  const { id, method, params } = request;
  if (!method) asked.get(id)(request);
  else if (method === "notifications/cancelled") cancelled.push(waiting.get(params.requestId));
  else if (method === "initialize") {
    const serverInfo = { name: "test", version: "1" };
    send({
      id,
      result: {
        protocolVersion: params.protocolVersion,
        capabilities: { tools: {} },
        serverInfo,
      },
    });
  } else if (method === "tools/list") {
    const inputSchema = { type: "object", properties: { text: { type: "string" } } };
    send({ id, result: { tools: Object.keys(tools).map((name) => ({ name, inputSchema })) } });
  } else if (method === "tools/call") {
    const text = JSON.stringify(await tools[params.name]!(params.arguments ?? {}, request));
    send({ id, result: { content: [{ type: "text", text }] } });
  }
}

let rest = "";
process.stdin
  .setEncoding("utf8")
  .on("end", () => process.exit())
  .on("data", (chunk: string) => {
    const lines = (rest + chunk).split("\n");
    rest = lines.pop()!;
    for (const line of lines) void handle(line);
  });
