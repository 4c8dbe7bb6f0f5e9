import { toJsonSchema } from "@valibot/to-json-schema";
import { McpServer, StreamableHttpTransport } from "mcp-lite";
import type { GenericSchema } from "valibot";
import { DESCRIPTION } from "../job.ts";
import type { Context } from "../job.ts";
import { INFO, NAMES, peer, stockPrice } from "../peer.ts";
import { input, output } from "../schemas.ts";

const server = new McpServer({
  ...INFO,
  schemaAdapter: (schema) => toJsonSchema(schema as GenericSchema),
});
for (const name of NAMES) {
  server.tool(name, {
    description: DESCRIPTION,
    inputSchema: input(),
    outputSchema: output(),
    handler: ({ symbol }, { authInfo }) =>
      stockPrice(name, symbol, authInfo?.extra?.context as Context),
  });
}
const handle = new StreamableHttpTransport().bind(server);

export default peer((request, context) =>
  handle(request, { authInfo: { token: "", scopes: [], extra: { context } } }),
);
