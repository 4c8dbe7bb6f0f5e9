import assert from "node:assert/strict";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { Client as Client1 } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport as Transport1 } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

export type Era = "2025" | "2026";

export interface Job {
  /** "plain" posts the arguments as JSON, with no MCP. */
  protocol: Era | "plain";
  /** Default: /mcp. */
  path?: string;
  headers: Record<string, string>;
  tool: string;
  arguments: Record<string, unknown>;
  /** Throws unless the tool's result is the right one. */
  verify: (result: { structuredContent?: unknown; content?: unknown }) => void;
  /** The names that `tools/list` must give. */
  tools?: string[];
  /** The request to repeat under load. Default: tools/call. */
  method?: "tools/call" | "tools/list";
  /** Text that every right answer to that request holds, and no error does. */
  mark: string;
}

export interface Recorded {
  url: string;
  headers: Record<string, string>;
  body: string;
}

async function visitPlain(url: string, job: Job): Promise<Recorded> {
  const headers = { ...job.headers, "content-type": "application/json" };
  const body = JSON.stringify(job.arguments);
  const response = await fetch(url, { method: "POST", headers, body });
  assert.equal(response.status, 200);
  job.verify({ structuredContent: await response.json() });
  return { url, headers, body };
}

/**
 * Connects, lists and calls with the official client of the job's era, and verifies the answers.
 * `answered` runs before the client leaves. Returns the request that the client sent for `method`.
 */
export async function visit(origin: string, job: Job, answered?: () => void): Promise<Recorded> {
  const url = origin + (job.path ?? "/mcp");
  if (job.protocol === "plain") return visitPlain(url, job).finally(answered);

  const sent = new Map<string, Recorded>();
  const options = {
    requestInit: { headers: job.headers },
    fetch(to: string | URL, init: RequestInit = {}): Promise<Response> {
      const { body } = init;
      const headers = Object.fromEntries(new Headers(init.headers));
      if (typeof body === "string") sent.set(JSON.parse(body).method, { url, headers, body });
      return fetch(to, init);
    },
  };
  const info = { name: "bench", version: "1.0.0" };
  const client =
    job.protocol === "2025"
      ? new Client1(info)
      : new Client(info, { versionNegotiation: { mode: "auto" } });
  try {
    if (client instanceof Client1) await client.connect(new Transport1(new URL(url), options));
    else await client.connect(new StreamableHTTPClientTransport(new URL(url), options));
    assert.equal(sent.has("initialize"), job.protocol === "2025", "It spoke the other era.");
    const names = (await client.listTools()).tools.map(({ name }) => name);
    if (job.tools) assert.deepEqual(names, job.tools);
    const result = await client.callTool({ name: job.tool, arguments: job.arguments });
    answered?.();
    assert.ok(!result.isError, JSON.stringify(result.content));
    job.verify({ structuredContent: result.structuredContent, content: result.content });
    return sent.get(job.method ?? "tools/call")!;
  } finally {
    await client.close();
  }
}
