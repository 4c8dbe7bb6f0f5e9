import type { Tool } from "@modelcontextprotocol/client";
import { startCall } from "../../mask/call.ts";
import type { CallSource } from "../../mask/types.ts";
import { withDeadline } from "../../util/deadline.ts";
import { openConnection } from "./mcp-connection.ts";
import type { McpUpstream } from "./options.ts";

/** What the upstream offers now, across all pages. Only pinning asks; agents never do. */
export async function listTools(
  server: McpUpstream,
  source: Pick<CallSource, "env" | "headers">,
): Promise<{ tools: Tool[]; sessions: boolean; resources: string[]; prompts: string[] }> {
  const closing: Promise<unknown>[] = [];
  const call = startCall({
    ...source,
    caller: { id: "pin", scopes: [], claims: {}, host: true },
    slots: { identity: [] },
    waitUntil: (work) => void closing.push(work),
  });
  const { name, timeoutMs = 60_000 } = server.options;
  return withDeadline(name, timeoutMs, call, async (signal) => {
    const connection = await openConnection({ server, call, signal, timeoutMs });
    try {
      return {
        tools: await connection.listTools(),
        sessions: Boolean(connection.attachment.sessionId),
        ...(await connection.listOthers()),
      };
    } finally {
      connection.close(true);
      await Promise.all(closing);
    }
  });
}
