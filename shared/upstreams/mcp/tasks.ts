import { ProtocolError, specTypeSchemas } from "@modelcontextprotocol/client";
import type {
  CallToolRequestOptions,
  CallToolRequestParams,
  Client,
} from "@modelcontextprotocol/client";
import { TASKS_EXTENSION_ID } from "@modelcontextprotocol/client/ext/tasks";
import type { TasksClientExtension } from "@modelcontextprotocol/client/ext/tasks";
import * as v from "valibot";

/** A failure after the upstream took the work on. Whatever its cause, the tool may have run. */
export class TaskError extends Error {}

const Started = v.looseObject({ task: v.object({ taskId: v.string() }) });
// A Worker on the free plan has 50 subrequests.
const MAX_POLLS = 30;

/** Whether a 2026-era server refused a call because it runs it only as a task. */
export function needsTasks(error: unknown): boolean {
  if (!(error instanceof ProtocolError) || error.code !== -32021) return false;
  return JSON.stringify(error.data ?? null).includes(TASKS_EXTENSION_ID);
}

/** In the 2025 era, one request for a task's result waits until there is one. */
export async function callAsLegacyTask(
  client: Client,
  params: CallToolRequestParams,
  options: CallToolRequestOptions,
): Promise<unknown> {
  const start = { method: "tools/call", params: { ...params, task: {} } };
  const { taskId } = (await client.request(start, Started, options)).task;
  return orCancel(
    client.request(
      { method: "tasks/result", params: { taskId } },
      specTypeSchemas.CallToolResult,
      options,
    ),
    () => client.request({ method: "tasks/cancel", params: { taskId } }, v.unknown()),
  );
}

export async function callAsTask(
  tasks: TasksClientExtension,
  params: CallToolRequestParams,
  options: CallToolRequestOptions,
  timeoutMs: number,
): Promise<unknown> {
  const outcome = await tasks.callTool(params, options);
  if (outcome.kind === "result") return outcome.result;
  const { taskId, pollIntervalMs = 0 } = outcome.task;
  const ended = tasks.waitFor(taskId, {
    signal: options.signal,
    pollIntervalMs: Math.max(pollIntervalMs, timeoutMs / MAX_POLLS),
    onUpdate({ status }) {
      if (status === "input_required") throw new Error("It asks for input, which is not relayed.");
    },
  });
  const task = await orCancel(ended, () => tasks.cancel(taskId));
  if (task.status === "completed") return { content: [], ...task.result };
  throw new TaskError(`its task ended as ${task.status}. ${task.statusMessage ?? ""}`);
}

function orCancel<Result>(work: Promise<Result>, cancel: () => Promise<unknown>): Promise<Result> {
  return work.catch(async (cause: unknown) => {
    await cancel().catch(() => {});
    throw new TaskError(`its task gave no result: ${String(cause)}`);
  });
}
