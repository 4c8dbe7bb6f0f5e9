import { createMcpHandler, McpServer } from "@modelcontextprotocol/server";
import type { Context } from "../job.ts";
import { INFO, peer, stockPrice } from "../peer.ts";
import { tools } from "../zod-tools.ts";

const handler = createMcpHandler(({ authInfo }) => {
  const server = new McpServer(INFO);
  const context = authInfo?.extra?.context as Context;
  for (const { name, config } of tools) {
    server.registerTool(name, config, ({ symbol }) => stockPrice(name, symbol, context));
  }
  return server;
});

export default peer((request, context) =>
  handler.fetch(request, { authInfo: { token: "", clientId: "", scopes: [], extra: { context } } }),
);
