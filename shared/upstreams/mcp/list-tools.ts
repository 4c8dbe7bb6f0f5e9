import type { Tool } from "@modelcontextprotocol/client";
import { startCall } from "../../mask/call.ts";
import type { CallSource } from "../../mask/call.ts";
import { withDeadline } from "../deadline.ts";
import { openLink } from "./link.ts";
import type { McpUpstream } from "./options.ts";

/** What the upstream offers now, across all pages. Only pinning asks; agents never do. */
export async function listTools(
  server: McpUpstream,
  source: Pick<CallSource, "env" | "headers">,
): Promise<{ tools: Tool[]; sessions: boolean; resources: boolean }> {
  const closing: Promise<unknown>[] = [];
  const call = startCall({
    ...source,
    caller: { id: "pin", scopes: [], claims: {}, host: true },
    slots: { identity: [] },
    waitUntil: (work) => void closing.push(work),
  });
  const { name, timeoutMs = 60_000 } = server.options;
  return withDeadline(name, timeoutMs, call, async (signal) => {
    const link = await openLink({ server, call, signal, timeoutMs });
    try {
      return {
        tools: await link.listTools(),
        sessions: Boolean(link.attachment.sessionId),
        resources: await link.hasResources(),
      };
    } finally {
      link.close(true);
      await Promise.all(closing);
    }
  });
}
