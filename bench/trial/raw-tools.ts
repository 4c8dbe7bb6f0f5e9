import { once } from "node:events";
import type { AddressInfo } from "node:net";
import { serve } from "@hono/node-server";
import { createMcpHandler, fromJsonSchema, McpServer } from "@modelcontextprotocol/server";
import type { CallToolResult } from "@modelcontextprotocol/server";
import type { Endpoint, Service } from "./service.ts";

const SHOWN_HEADERS = ["link", "x-total-count", "location"];

async function send(
  { api, authorization }: Service,
  { method, path, contentType = "application/json" }: Endpoint,
  { body, ...input }: Record<string, unknown>,
): Promise<CallToolResult> {
  const filled = path.replace(/\{(\w+)\}/g, (_, name) => encodeURIComponent(String(input[name])));
  const url = new URL(api + filled);
  for (const [name, value] of Object.entries(input))
    if (!path.includes(`{${name}}`)) url.searchParams.set(name, String(value));
  const response = await fetch(url, {
    method,
    headers: { authorization, "content-type": contentType },
    body: JSON.stringify(body),
  });
  const headers = [...response.headers].filter(([name]) => SHOWN_HEADERS.includes(name));
  const head = [`HTTP ${response.status}`, ...headers.map((header) => header.join(": "))];
  const text = [...head, await response.text()].join("\n").trim();
  return { content: [{ type: "text", text }], isError: !response.ok };
}

/** Serves a service's endpoints over MCP, with their answers untouched. Returns the URL. */
export async function serveRawTools(service: Service): Promise<string> {
  const handler = createMcpHandler(() => {
    const { instructions } = service;
    const server = new McpServer({ name: "raw", version: "1.0.0" }, { instructions });
    for (const endpoint of service.endpoints) {
      const { name, description, properties, required } = endpoint;
      const schema = { type: "object" as const, properties, required };
      const inputSchema = fromJsonSchema<Record<string, unknown>>(schema);
      server.registerTool(name, { description, inputSchema }, (input) =>
        send(service, endpoint, input),
      );
    }
    return server;
  });
  const http = serve({
    fetch: (request) => handler.fetch(request),
    hostname: "127.0.0.1",
    port: 0,
  });
  await once(http, "listening");
  return `http://127.0.0.1:${(http.address() as AddressInfo).port}/mcp`;
}
