import assert from "node:assert/strict";
import { createParser } from "eventsource-parser";
import { requestsOf } from "./clients.ts";
import type { ClientName } from "./clients.ts";

export interface Job {
  /** "plain" posts the arguments as JSON, with no MCP. */
  client: ClientName | "plain";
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

/** The result in an answer, which is JSON or an event stream. */
async function resultOf(response: Response): Promise<Record<string, unknown>> {
  let text = await response.text();
  if (response.headers.get("content-type")?.startsWith("text/event-stream"))
    createParser({ onEvent: ({ data }) => (text = data) }).feed(text);
  const { result } = JSON.parse(text);
  assert.ok(result && !result.isError, text);
  return result;
}

/**
 * Connects, lists and calls with the requests that the job's client was seen to send, and verifies
 * the answers. Returns the request for `method`.
 */
export async function visit(origin: string, job: Job): Promise<Recorded> {
  const url = origin + (job.path ?? "/mcp");
  if (job.client === "plain") return visitPlain(url, job);

  const sent = new Map<string, Recorded>();
  const headers = { ...job.headers };
  for (const request of requestsOf(job.client, job.tool, job.arguments)) {
    const { id, method } = request.body;
    const body = JSON.stringify(request.body);
    const recorded = { url, headers: { ...request.headers, ...headers }, body };
    sent.set(method, recorded);
    const response = await fetch(url, { method: "POST", headers: recorded.headers, body });
    assert.ok(response.ok, `${method} got HTTP ${response.status}.`);
    const session = response.headers.get("mcp-session-id");
    if (session) headers["mcp-session-id"] = session;
    if (id === undefined) continue;
    const { tools, structuredContent, content } = await resultOf(response);
    if (method === "tools/call") job.verify({ structuredContent, content });
    if (method === "tools/list" && job.tools) {
      const names = (tools as { name: string }[]).map(({ name }) => name);
      assert.deepEqual(names, job.tools);
    }
  }
  return sent.get(job.method ?? "tools/call")!;
}
