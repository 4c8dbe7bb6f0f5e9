// A stdio MCP server for tests, written by hand so that it can misbehave.
import { spawn } from "node:child_process";
import { appendFileSync } from "node:fs";
import { createInterface } from "node:readline";

if (process.env.STARTS) appendFileSync(process.env.STARTS, `${process.pid}\n`);
const send = (message: object) => console.log(JSON.stringify({ jsonrpc: "2.0", ...message }));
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
  crash() {
    console.error(`out of memory near ${process.env.TOKEN}\u001b[2J`);
    process.exit(3);
  },
};

console.log("a banner that is no JSON");
async function handle(line: string) {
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

createInterface({ input: process.stdin })
  .on("close", () => process.exit())
  .on("line", (line) => void handle(line));
