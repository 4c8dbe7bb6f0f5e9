import type {
  CallToolRequest,
  CallToolResult,
  InputRequiredResult,
  Server,
  ServerContext,
  Tool,
} from "@modelcontextprotocol/server";
import { startCall } from "../../mask/call.ts";
import { textOf } from "../../mask/result.ts";
import { audit } from "../audit.ts";
import { callTool } from "../call-tool.ts";
import { capabilitiesOf } from "../config.ts";
import type { ServerConfig } from "../config.ts";
import { findMask, listTools, toolsFor } from "../listing.ts";
import type { McpRequest } from "../mcp-request.ts";
import { reportProgress } from "../progress.ts";
import { loadSdk } from "./load.ts";
import type { Sdk } from "./load.ts";

/** Answers any MCP request, in either protocol era, through the official SDK. */
export async function answerWithSdk(
  config: ServerConfig,
  mcpRequest: McpRequest,
): Promise<Response> {
  const sdk = await loadSdk();
  const { request, message: parsedBody } = mcpRequest;
  if (
    request.method !== "POST" ||
    mcpRequest.streams ||
    !(await sdk.isLegacyRequest(request, parsedBody))
  ) {
    const handler = sdk.createMcpHandler(({ era }) =>
      createServer(sdk, config, mcpRequest, era === "legacy"),
    );
    return handler.fetch(request, { parsedBody });
  }
  // The SDK's own handler would wrap every 2025-era answer in an event stream.
  const transport = new sdk.WebStandardStreamableHTTPServerTransport({ enableJsonResponse: true });
  await createServer(sdk, config, mcpRequest, true).connect(transport);
  return transport.handleRequest(request, { parsedBody });
}

function createServer(
  sdk: Sdk,
  config: ServerConfig,
  mcpRequest: McpRequest,
  legacy: boolean,
): Server {
  const options = {
    capabilities: capabilitiesOf(config, legacy),
    instructions: config.instructions,
  };
  const server =
    config.longRuns && !legacy
      ? config.longRuns.server(sdk, config, options, mcpRequest.source)
      : new sdk.Server(config.info, options);
  server.setRequestHandler("tools/list", async () => ({
    tools: (await listTools(config, mcpRequest.source, legacy)) as unknown as Tool[],
  }));
  server.setRequestHandler("tools/call", ({ params }, { mcpReq }) =>
    answerCall(sdk, config, mcpRequest, legacy, params, mcpReq),
  );
  return server;
}

async function answerCall(
  sdk: Sdk,
  config: ServerConfig,
  { source }: McpRequest,
  legacy: boolean,
  params: CallToolRequest["params"],
  mcpReq: ServerContext["mcpReq"],
): Promise<CallToolResult | InputRequiredResult> {
  const mask = findMask(config, params.name, source.caller);
  if (!mask) {
    const unknownTool = config.usage?.unknownTool(config, params.name, source);
    audit(
      config,
      { event: "denied", caller: source.caller.id, outcome: "unknown_tool", unknownTool },
      source,
    );
    const known = toolsFor(config, source.caller)
      .map(({ name }) => name)
      .join(", ");
    const message = `Unknown tool: ${params.name.slice(0, 64)}. The tools are: ${known}.`;
    throw new sdk.ProtocolError(sdk.ProtocolErrorCode.InvalidParams, message);
  }
  // Each message of a batch has its own `_meta`.
  const call = startCall({ ...source, meta: source.meta ?? params._meta });
  reportProgress(call, (notification) => void mcpReq.notify(notification).catch(() => {}));

  const result = await (mask.long ? config.longRuns!.call : callTool)(
    config,
    mask,
    params.arguments,
    call,
  );
  if (call.interruption === "bad_state") {
    const message = result.content.map(textOf).join(" ");
    throw new sdk.ProtocolError(sdk.ProtocolErrorCode.InvalidParams, message);
  }
  if (call.interruption) return call.interruption;
  return result;
}
