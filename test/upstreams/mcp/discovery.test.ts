import { createMcpHandler, McpServer } from "@modelcontextprotocol/server";
import { expect, onTestFinished, test } from "vitest";
import { liveOffer } from "../../../cli/pin/offer.ts";
import { updateLock } from "../../../cli/pin/update.ts";
import { callMask, narrow } from "../../../shared/index.ts";
import { mcp, resultText } from "../../../shared/mcp.ts";
import { startUpstream } from "../../support/upstream.ts";
import { lock } from "./fixture/lock.ts";
import { handlerOf, startServers } from "./servers.ts";

test("a call goes through when a server of the older era has taken an upstream's place", async () => {
  const servers = await startServers();
  onTestFinished(servers.close);
  let target = servers.vars.MODERN_URL!;
  const front = await startUpstream(handlerOf((request) => fetch(target, request)));
  onTestFinished(front.close);
  const mask = narrow(mcp({ name: "up", url: front.url, lock, labels: [] }).tools.reply);
  expect(resultText(await callMask(mask, {}))).toBe("done");
  target = servers.vars.JSON_URL!;
  expect(resultText(await callMask(mask, {}))).toBe("done");
});

test.for([true, undefined])("a pin records that a server has resources: %s", async (has) => {
  const { fetch } = createMcpHandler(() => {
    const server = new McpServer({ name: "up", version: "1" }, { capabilities: { resources: {} } });
    server.registerTool("count", {}, () => ({ content: [] }));
    if (has) server.registerResource("a", "demo://a", {}, () => ({ contents: [] }));
    return server;
  });
  const { url, close } = await startUpstream(handlerOf(fetch));
  onTestFinished(close);
  const offer = await liveOffer(".", mcp({ name: "up", url, lock, labels: [] }), {});
  expect(updateLock(undefined, offer).lock.resources).toBe(has);
});
