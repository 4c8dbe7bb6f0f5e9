import { join } from "node:path";
import { vi } from "vitest";
import { HOST_KEY, rpc } from "../support/clients.ts";

export const config = join(import.meta.dirname, "fixture/wrangler.toml");
export const TASKS = { extensions: { "io.modelcontextprotocol/tasks": {} } };
export const soon = <Value>(check: () => Value) =>
  vi.waitFor(check, { timeout: 30_000, interval: 100 });
export const handleIn = (text: string) => /^Run (\S+) /.exec(text)![1]!;

/** The tasks extension as it goes over the wire. */
export function taskClient(
  url: string,
  headers = {},
  capabilities: object = { ...TASKS, elicitation: {} },
) {
  const send = async (method: string, params: any) => {
    const _meta = {
      "io.modelcontextprotocol/protocolVersion": "2026-07-28",
      "io.modelcontextprotocol/clientCapabilities": capabilities,
    };
    const response = await rpc(
      url,
      method,
      { ...params, _meta },
      {
        authorization: `Bearer ${HOST_KEY}`,
        "mcp-protocol-version": "2026-07-28",
        "mcp-method": method,
        ...((params.name ?? params.taskId) && { "mcp-name": params.name ?? params.taskId }),
        ...headers,
      },
    );
    const { result, error }: any = await response.json();
    return result ?? { error };
  };
  const get = (taskId: string) => send("tasks/get", { taskId });
  return {
    send,
    get,
    start: (name: string, args = {}) => send("tools/call", { name, arguments: args }),
    /** Polls until the task is no longer working. */
    settled: (taskId: string) =>
      soon(async () => {
        const task = await get(taskId);
        if (task.status === "working") throw new Error(`Still working: ${JSON.stringify(task)}`);
        return task;
      }),
  };
}
