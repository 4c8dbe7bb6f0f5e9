import { createMcpHandler, McpServer } from "@modelcontextprotocol/server";
import type { CallToolResult } from "@modelcontextprotocol/server";
import type { Context } from "./job.ts";
import { INFO, peer } from "./peer.ts";
import { tools } from "./zod-tools.ts";

/** SDK 2.x as its documentation has it. */
export function sdk2Server(
  run: (tool: string, symbol: string, context: Context) => Promise<CallToolResult>,
): object {
  const handler = createMcpHandler(({ authInfo }) => {
    const server = new McpServer(INFO);
    const context = authInfo?.extra?.context as Context;
    for (const { name, config } of tools) {
      server.registerTool(name, config, ({ symbol }) => run(name, symbol, context));
    }
    return server;
  });
  return peer((request, context) =>
    handler.fetch(request, {
      authInfo: { token: "", clientId: "", scopes: [], extra: { context } },
    }),
  );
}
