import { readFileSync } from "node:fs";
import { join } from "node:path";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { onTestFinished } from "vitest";
import { z } from "zod";
import type { Report } from "../../../cli/eval/summary.ts";
import { listen, startToolmask, tempProject, toolmask } from "../project.ts";
import { startModelServer } from "../../support/model-server.ts";
import type { Script } from "../../support/model-server.ts";
import { startUpstream } from "../../support/upstream.ts";

export const source = `import { defineMask, env, http, serve } from "toolmask";
import * as v from "valibot";
const store = http({ name: "store", baseUrl: env("STORE_URL"), labels: [] });
const Note = v.object({ title: v.string() });
const input = v.object({ id: v.pipe(v.string(), v.digits("Pass digits alone.")) });
const mask = (name, use) =>
  defineMask({ name, version: "1.0.0", description: name, input, output: Note, uses: { use } })
    .run(({ input, call }) => call.use({ path: input }));
export default serve({ masks: [
  mask("read_note", store.get("/notes/{id}", { response: Note })),
  mask("delete_note", store.delete("/notes/{id}", { response: Note })),
] });`;

export const packOf = (...cases: string[]) =>
  `worker: notes\ncases:\n${cases.map((one) => `  - { ${one} }\n`).join("")}`;

/** A project with a tool that reads and one that writes, their upstream and a scripted model. */
export async function setUp(pack: string, script: Script) {
  const store = await startUpstream(() => ({ title: "Hello" }));
  const model = await startModelServer(script);
  onTestFinished(() => (store.close(), model.close()));
  const root = tempProject({
    "wrangler.toml": `compatibility_date = "2026-12-01"\n[env.notes]\nname = "notes"\nmain = "notes.ts"\nvars = { STORE_URL = "${store.url}" }`,
    "notes.ts": source,
    "masks/notes.eval.yaml": pack,
  });
  const read = (file: string) => readFileSync(join(root, file), "utf8");
  const common =
    "eval -m openai-compatible:a --repeats 1 --concurrency 1 --retries 0 --json out.json";
  const words = (args = "") => `${common} ${args}`.trim().split(" ");
  const base = { OPENAI_COMPATIBLE_BASE_URL: model.url };
  const start = () => startToolmask(root, words(), base);
  const run = (args?: string, env = {}) => toolmask(root, words(args), { ...base, ...env });
  return {
    root,
    store,
    model,
    start,
    run,
    read,
    report: (): Report => JSON.parse(read("out.json")),
  };
}

/** A third party's server, on the 1.x SDK. Its one tool has no annotations. */
export async function startRaw() {
  const seen = { calls: 0, keys: new Set<string | undefined>() };
  const origin = await listen((request, response) => {
    seen.keys.add(request.headers.authorization);
    const server = new McpServer({ name: "raw", version: "1" });
    server.registerTool("api", { inputSchema: { method: z.string(), path: z.string() } }, () => {
      seen.calls++;
      return { content: [{ type: "text", text: '{"title":"Hello"}' }] };
    });
    const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: undefined });
    void server.connect(transport).then(() => transport.handleRequest(request, response));
  });
  return { url: `${origin}/mcp`, seen };
}
