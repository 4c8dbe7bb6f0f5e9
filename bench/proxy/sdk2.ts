import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import type { CallToolResult, DiscoverResult } from "@modelcontextprotocol/client";
import { BASE_URL } from "../quote/job.ts";
import type { Context } from "../quote/job.ts";
import { INFO } from "../quote/peer.ts";
import { sdk2Server } from "../quote/sdk2-server.ts";

declare const SAVES_DISCOVERY: boolean;

let discover: DiscoverResult | undefined;

async function forward(_name: string, symbol: string, { env }: Context): Promise<CallToolResult> {
  const client = new Client(INFO, { versionNegotiation: { mode: "auto" } });
  const transport = new StreamableHTTPClientTransport(new URL(`${BASE_URL}/mcp`), {
    fetch: async (url, init) => env.UPSTREAM.fetch(String(url), init!),
  });
  await client.connect(transport, { prior: discover && { kind: "modern", discover } });
  if (SAVES_DISCOVERY) discover = client.getDiscoverResult();
  try {
    return await client.callTool({ name: "quote", arguments: { symbol } });
  } finally {
    await client.close();
  }
}

export default sdk2Server(forward);
