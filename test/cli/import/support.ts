import { readFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { expect, onTestFinished } from "vitest";
import { checkout, listen, startNode, startToolmask, tempProject } from "../project.ts";

export function emptyProject(files: Record<string, string> = {}) {
  const tsconfig = {
    extends: join(checkout, "tsconfig.json"),
    compilerOptions: { noUnusedLocals: true, typeRoots: [join(checkout, "node_modules/@types")] },
    include: ["masks", "workers"],
  };
  return tempProject({
    "package.json": '{ "type": "module" }',
    "tsconfig.json": JSON.stringify(tsconfig),
    "wrangler.toml": 'compatibility_date = "2026-11-17"\n',
    ...files,
  });
}

export async function expectTypes(root: string) {
  const tsc = await startNode(root, [join(checkout, "node_modules/typescript/bin/tsc")]).ended;
  expect(tsc).toMatchObject({ code: 0, stdout: "" });
}

/** Runs `toolmask dev`, and connects an MCP client to each Worker. */
export async function serveDrafts(root: string, headers = {}) {
  const dev = startToolmask(root, ["dev", "--port", "0"]);
  await dev.until(/Ready/);
  const key = readFileSync(join(root, ".toolmask/local-key"), "utf8").trim();
  const requestInit = { headers: { authorization: `Bearer ${key}`, ...headers } };
  const tools: any[] = [];
  for (const url of new Set(dev.seen.stdout.match(/http:\/\/127\.0\.0\.1:\d+\/[\w-]+\/mcp/g))) {
    const client = new Client({ name: "test", version: "1.0.0" });
    await client.connect(new StreamableHTTPClientTransport(new URL(url), { requestInit }));
    onTestFinished(() => client.close());
    for (const tool of (await client.listTools()).tools) tools.push({ ...tool, client });
  }
  const call = (name: string, input = {}, chat = "chat"): Promise<any> =>
    tools
      .find((tool) => tool.name === name)
      .client.callTool({ name, arguments: input, _meta: { "toolmask/conversation": chat } });
  return { call, tools, printed: dev.seen.stdout };
}

/** An API on loopback that keeps each request. */
export async function recordingApi(answer: (url: string) => unknown = () => ({})) {
  const seen: { method: string; url: string; headers: any; body: string }[] = [];
  const url = await listen((request, response) => {
    const { method = "", url: path = "", headers } = request;
    void text(request).then((body) => {
      seen.push({ method, url: path, headers, body });
      response.setHeader("content-type", "application/json").end(JSON.stringify(answer(path)));
    });
  });
  return { url, seen };
}
