import type {
  CallToolRequest,
  CallToolResult,
  InputRequiredResult,
  Server,
  ServerContext,
  Tool,
} from "@modelcontextprotocol/server";
import { startCall } from "../../mask/call.ts";
import { redactText } from "../../mask/redact.ts";
import { textOf } from "../../mask/result.ts";
import { approver } from "../approval.ts";
import type { ApprovalRequest, Interruption } from "../approval.ts";
import { audit } from "../audit.ts";
import { callTool } from "../call-tool.ts";
import { CAPABILITIES_KEY } from "../exchange.ts";
import type { Exchange } from "../exchange.ts";
import { findMask, listTools, toolsFor } from "../listing.ts";
import { capabilitiesOf } from "../site.ts";
import type { Site } from "../site.ts";
import { loadSdk } from "./load.ts";
import type { Sdk } from "./load.ts";

/** Answers any MCP request, in either protocol era, through the official SDK. */
export async function answerWithSdk(site: Site, exchange: Exchange): Promise<Response> {
  const sdk = await loadSdk();
  const { request, message: parsedBody } = exchange;
  if (
    request.method !== "POST" ||
    exchange.streams ||
    !(await sdk.isLegacyRequest(request, parsedBody))
  ) {
    const handler = sdk.createMcpHandler(({ era }) =>
      createServer(sdk, site, exchange, era === "legacy"),
    );
    return handler.fetch(request, { parsedBody });
  }
  // The SDK's own handler would wrap every 2025-era answer in an event stream.
  const transport = new sdk.WebStandardStreamableHTTPServerTransport({ enableJsonResponse: true });
  await createServer(sdk, site, exchange, true).connect(transport);
  return transport.handleRequest(request, { parsedBody });
}

function createServer(sdk: Sdk, site: Site, exchange: Exchange, legacy: boolean): Server {
  const options = { capabilities: capabilitiesOf(site, legacy), instructions: site.instructions };
  const server =
    site.longRuns && !legacy
      ? site.longRuns.server(sdk, site, options, exchange.source)
      : new sdk.Server(site.info, options);
  server.setRequestHandler("tools/list", async () => ({
    tools: (await listTools(site, exchange.source, legacy)) as unknown as Tool[],
  }));
  server.setRequestHandler("tools/call", ({ params }, { mcpReq }) =>
    answerCall(sdk, site, exchange, legacy, params, mcpReq),
  );
  return server;
}

async function answerCall(
  sdk: Sdk,
  site: Site,
  { source }: Exchange,
  legacy: boolean,
  params: CallToolRequest["params"],
  mcpReq: ServerContext["mcpReq"],
): Promise<CallToolResult | InputRequiredResult> {
  const mask = findMask(site, params.name, source.caller);
  if (!mask) {
    audit(site, { event: "denied", caller: source.caller.id, outcome: "unknown_tool" }, source);
    const known = toolsFor(site, source.caller)
      .map(({ name }) => name)
      .join(", ");
    const message = `Unknown tool: ${params.name.slice(0, 64)}. The tools are: ${known}.`;
    throw new sdk.ProtocolError(sdk.ProtocolErrorCode.InvalidParams, message);
  }
  // Each message of a batch has its own `_meta`.
  const call = startCall({ ...source, meta: source.meta ?? params._meta });
  const notify = (method: string, fields?: Record<string, unknown>): Promise<void> =>
    mcpReq.notify({ method, params: fields }).catch(() => {});
  const progressToken = mcpReq._meta?.progressToken;
  if (progressToken !== undefined)
    call.progress = (step) => {
      const message = step.message && redactText(step.message, call.secrets).toWellFormed();
      void notify("notifications/progress", { ...step, message, progressToken });
    };

  let interruption: Interruption | undefined;
  const client = source.meta?.[CAPABILITIES_KEY] as
    | Pick<ApprovalRequest, "elicitation">
    | undefined;
  const request = {
    legacy,
    elicitation: client?.elicitation,
    state: mcpReq.requestState(),
    responses: mcpReq.inputResponses,
  };
  call.approve = approver(request, (given) => (interruption = given));

  const result = await (mask.long ? site.longRuns!.call : callTool)(
    site,
    mask,
    params.arguments,
    call,
  );
  if (interruption) return interrupted(sdk, interruption, result.content.map(textOf).join(" "));
  if (legacy && site.closable && call.taint) await notify("notifications/tools/list_changed");
  return result;
}

function interrupted(sdk: Sdk, interruption: Interruption, message: string): InputRequiredResult {
  if (interruption === "bad_state")
    throw new sdk.ProtocolError(sdk.ProtocolErrorCode.InvalidParams, message);
  if (interruption === "cannot_ask") {
    const requiredCapabilities = { elicitation: { form: {} } };
    throw new sdk.MissingRequiredClientCapabilityError({ requiredCapabilities }, message);
  }
  return sdk.inputRequired(interruption as Parameters<Sdk["inputRequired"]>[0]);
}
