import { ValibotJsonSchemaAdapter } from "@tmcp/adapter-valibot";
import { HttpTransport } from "@tmcp/transport-http";
import { McpServer } from "tmcp";
import { DESCRIPTION } from "../job.ts";
import type { Context } from "../job.ts";
import { INFO, NAMES, peer, stockPrice } from "../peer.ts";
import { input, output } from "../schemas.ts";

const server = new McpServer(INFO, {
  adapter: new ValibotJsonSchemaAdapter(),
  capabilities: { tools: {} },
}).withContext<{ context: Context }>();
for (const name of NAMES) {
  server.tool(
    { name, description: DESCRIPTION, schema: input(), outputSchema: output() },
    ({ symbol }) => stockPrice(name, symbol, server.ctx.custom!.context),
  );
}
const transport = new HttpTransport(server, { path: "/mcp" });

export default peer(
  async (request, context) =>
    (await transport.respond(request, { context })) ?? new Response(null, { status: 404 }),
);
