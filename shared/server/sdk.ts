import {
  createMcpHandler,
  isLegacyRequest,
  ProtocolError,
  ProtocolErrorCode,
  Server,
  WebStandardStreamableHTTPServerTransport,
} from "@modelcontextprotocol/server";
import type { Tool } from "@modelcontextprotocol/server";
import { startCall } from "../mask/call.ts";
import type { Progress } from "../mask/call.ts";
import { audit } from "./audit.ts";
import { callTool } from "./call-tool.ts";
import type { Exchange } from "./exchange.ts";
import type { Site } from "./site.ts";

/** Answers any MCP request, in either protocol era, through the official SDK. */
export async function answerWithSdk(site: Site, exchange: Exchange): Promise<Response> {
  const { request, message: parsedBody } = exchange;
  if (
    request.method !== "POST" ||
    exchange.streams ||
    !(await isLegacyRequest(request, parsedBody))
  ) {
    return createMcpHandler(() => createServer(site, exchange)).fetch(request, { parsedBody });
  }
  // The SDK's own handler would wrap every 2025-era answer in an event stream.
  const transport = new WebStandardStreamableHTTPServerTransport({ enableJsonResponse: true });
  await createServer(site, exchange).connect(transport);
  return transport.handleRequest(request, { parsedBody });
}

function createServer(site: Site, { source }: Exchange): Server {
  const server = new Server(site.info, {
    capabilities: { tools: {} },
    instructions: site.instructions,
  });
  server.setRequestHandler("tools/list", () => ({ tools: site.tools as unknown as Tool[] }));
  server.setRequestHandler("tools/call", ({ params }, { mcpReq }) => {
    const mask = site.byName.get(params.name);
    if (!mask) {
      audit(site, { event: "denied", caller: source.caller.id, outcome: "unknown_tool" });
      const known = [...site.byName.keys()].join(", ");
      const message = `Unknown tool: ${params.name.slice(0, 64)}. The tools are: ${known}.`;
      throw new ProtocolError(ProtocolErrorCode.InvalidParams, message);
    }
    const progressToken = mcpReq._meta?.progressToken;
    const progress = (step: Progress): void => {
      mcpReq
        .notify({ method: "notifications/progress", params: { ...step, progressToken } })
        .catch(() => {});
    };
    const call = startCall({
      ...source,
      progress: progressToken === undefined ? undefined : progress,
    });
    return callTool(site, mask, params.arguments, call);
  });
  return server;
}
