import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { WebStandardStreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/webStandardStreamableHttp.js";
import { AjvJsonSchemaValidator } from "@modelcontextprotocol/sdk/validation/ajv";
import { INFO, peer, stockPrice } from "../peer.ts";
import { tools } from "../zod-tools.ts";

// Otherwise each request would build an Ajv of its own.
const jsonSchemaValidator = new AjvJsonSchemaValidator();

export default peer(async (request, context) => {
  if (request.method !== "POST") return new Response(null, { status: 405 });
  const server = new McpServer(INFO, { jsonSchemaValidator });
  for (const { name, config } of tools) {
    server.registerTool(name, config, ({ symbol }) => stockPrice(name, symbol, context));
  }
  const transport = new WebStandardStreamableHTTPServerTransport({ enableJsonResponse: true });
  await server.connect(transport);
  return transport.handleRequest(request);
});
