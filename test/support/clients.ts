import { createHash } from "node:crypto";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { Client as Client1 } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport as Transport1 } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

/** The SDK's 1.x client speaks the 2025 revisions, and its 2.x client 2026-07-28. */
export const CLIENTS = ["1.x", "2.x"] as const;
export const HOST_KEY = "test-host-key";

/** An entry of TOOLMASK_API_KEYS. */
export function keyEntry(key: string, caller: string, scopes: string[] = [], claims = {}) {
  return { caller, sha256: createHash("sha256").update(key).digest("hex"), scopes, claims };
}

export const HOST_KEYS = [keyEntry(HOST_KEY, "test-host", ["toolmask:host"])];

/** Connects a real client, as the host unless `headers` has another `authorization`. */
export async function connect(url: string, version = "2.x", headers = {}, capabilities = {}) {
  const requestInit = { headers: { authorization: `Bearer ${HOST_KEY}`, ...headers } };
  const info = { name: "test", version: "1.0.0" };
  const client: any =
    version === "1.x"
      ? new Client1(info, { capabilities })
      : new Client(info, { capabilities, versionNegotiation: { mode: "auto" } });
  const Transport = version === "1.x" ? Transport1 : StreamableHTTPClientTransport;
  await client.connect(new Transport(new URL(url), { requestInit }));
  // Once it has listed, a client checks each result against the tool's outputSchema.
  const { tools } = await client.listTools();
  const call = async (name: string, args?: unknown, options?: object) => {
    const params = { name, arguments: args };
    const result = await (version === "1.x"
      ? client.callTool(params, undefined, options)
      : client.callTool(params, options));
    const texts = result.content.flatMap((block: any) => (block.type === "text" ? block.text : []));
    return { ...result, text: texts.join("\n"), data: result.structuredContent };
  };
  return { client, tools, call, close: () => client.close() };
}

/** One 2025-era request over plain HTTP, for tests of statuses and headers. */
export function rpc(url: string, method: string, params?: unknown, headers = {}, init = {}) {
  return fetch(url, {
    method: "POST",
    headers: {
      authorization: `Bearer ${HOST_KEY}`,
      "content-type": "application/json",
      accept: "application/json, text/event-stream",
      ...headers,
    },
    body: JSON.stringify({ jsonrpc: "2.0", id: 1, method, params }),
    ...init,
  });
}
