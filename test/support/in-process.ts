import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { serve } from "toolmask";
import { mcp } from "toolmask/mcp";

/** Serves masks in this process to a real client, which checks each result against its schema. */
export async function served(masks: any[], env: object = {}, options: object = {}) {
  const logs: string[] = [];
  const audit = (record: object) => void logs.push(JSON.stringify(record));
  const worker = serve({ masks, auth: "public", audit, ...options });
  const client = new Client(
    { name: "test", version: "1" },
    { versionNegotiation: { mode: "auto" } },
  );
  await client.connect(
    new StreamableHTTPClientTransport(new URL("http://127.0.0.1/mcp"), {
      fetch: async (url, init) => worker.fetch(new Request(url, init), env),
    }),
  );
  const { tools } = await client.listTools();
  const call = async (name: string, args: any = {}) => {
    const result: any = await client.callTool({ name, arguments: args });
    const texts: string[] = result.content.flatMap((block: any) => block.text ?? []);
    return { ...result, texts, text: texts.join("\n"), data: result.structuredContent };
  };
  return { call, tools, logs };
}

/** A pinned tool of a small 2025-era server in this process. Put its `env` in the Worker's. */
export function pinned(
  reply: (args: any) => object,
  definition: object = {},
  options: object = {},
) {
  const fetch = async (_url: unknown, init: RequestInit) => {
    const { id, method, params } = JSON.parse(init.body as string);
    if (id === undefined) return new Response(null, { status: 202 });
    const serverInfo = { name: "stand-in", version: "1" };
    if (method !== "initialize" && method !== "tools/call")
      return new Response("", { status: 400 });
    const result =
      method === "initialize"
        ? { protocolVersion: "2025-11-25", capabilities: { tools: {} }, serverInfo }
        : reply(params.arguments);
    return Response.json({ jsonrpc: "2.0", id, result });
  };
  const tool = {
    description: "As pinned.",
    inputSchema: { type: "object", properties: {} },
    annotations: { readOnlyHint: true },
    ...definition,
  };
  const { tools } = mcp({
    name: "server",
    url: "http://127.0.0.1/mcp",
    binding: { kind: "binding", name: "SERVER" },
    lock: { format: 1, tools: { tool } },
    labels: [],
    ...options,
  });
  return { tool: tools.tool as any, env: { SERVER: { fetch } } };
}

export const block = (value: unknown) => ({
  type: "text",
  text: typeof value === "string" ? value : JSON.stringify(value),
});
