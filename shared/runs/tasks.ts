import type { Server, ServerOptions } from "@modelcontextprotocol/server";
import type { DetailedTask, TaskStore } from "@modelcontextprotocol/server/ext/tasks";
import * as v from "valibot";
import { startCall } from "../mask/call.ts";
import { textOf } from "../mask/result.ts";
import type { Call, CallSource } from "../mask/types.ts";
import type { ServerConfig } from "../server/config.ts";
import { CAPABILITIES_KEY } from "../server/mcp-request.ts";
import type { Sdk } from "../server/sdk/load.ts";
import { toMaskError } from "../util/errors.ts";
import { printable } from "../util/printable.ts";
import { KEEP_MS } from "./record.ts";
import { LOST, Run } from "./run.ts";
import type { Runs, View } from "./run.ts";
import { MAX_ANSWER, questionPrompt } from "./tools.ts";

const Reply = v.variant("action", [
  v.object({
    action: v.literal("accept"),
    content: v.object({ answer: v.pipe(v.string(), v.maxLength(MAX_ANSWER)) }),
  }),
  v.object({ action: v.picklist(["decline", "cancel"]) }),
]);
const FORM = {
  type: "object",
  properties: { answer: { type: "string", title: "Answer", maxLength: MAX_ANSWER } },
  required: ["answer"],
};

interface Capabilities {
  extensions?: Record<string, unknown>;
  elicitation?: { form?: unknown; url?: unknown };
}

function capabilities({ meta }: CallSource): Capabilities {
  return meta?.[CAPABILITIES_KEY] ?? {};
}

export function takesTasks(sdk: Sdk, source: CallSource): boolean {
  return Boolean(capabilities(source).extensions?.[sdk.TASKS_EXTENSION_ID]);
}

export function toTask(sdk: Sdk, taskId: string, view: View, call: Call): DetailedTask {
  const task = {
    taskId,
    createdAt: new Date(view.createdAt).toISOString(),
    lastUpdatedAt: new Date(view.updatedAt).toISOString(),
    ttlMs: KEEP_MS,
    pollIntervalMs: 1000,
  };
  const { state, result, question } = view;
  if (state === "failed")
    return {
      ...task,
      status: state,
      error: { code: sdk.ProtocolErrorCode.InternalError, message: LOST },
    };
  if (state === "cancelled")
    return { ...task, status: state, statusMessage: result!.content.map(textOf).join(" ") };
  if (result) {
    const content = [...result.content, ...call.notices.map((text) => ({ type: "text", text }))];
    return { ...task, status: "completed", result: { ...result, content } };
  }
  if (!question) return { ...task, status: "working", statusMessage: view.message };
  const { elicitation } = capabilities(call);
  if (!elicitation || (elicitation.url && !elicitation.form))
    return { ...task, status: "working", statusMessage: questionPrompt(taskId, question.text) };
  const params = { mode: "form", message: printable(question.text), requestedSchema: FORM };
  const inputRequests = {
    [`question-${question.number}`]: { method: "elicitation/create", params },
  };
  return { ...task, status: "input_required", inputRequests } as DetailedTask;
}

/** Serves `tasks/get`, `tasks/update` and `tasks/cancel` for one request. */
export function taskServer(
  runs: Runs,
  sdk: Sdk,
  config: ServerConfig,
  options: ServerOptions,
  source: CallSource,
): Server {
  const { McpServer, ProtocolError, ProtocolErrorCode, TasksExtension } = sdk;
  const call = Object.assign(startCall(source), { tool: "a long run" });
  async function withRun<Value>(
    id: string,
    act: (run: Run) => Promise<Value>,
  ): Promise<Value | undefined> {
    try {
      const run = await Run.find(runs, call, id);
      return run && (await act(run));
    } catch (error) {
      if (error instanceof ProtocolError) throw error;
      throw new ProtocolError(ProtocolErrorCode.InternalError, toMaskError(error).message);
    }
  }
  const store: Omit<TaskStore, "create"> = {
    get: (id) => withRun(id, async (run) => toTask(sdk, id, await run.view(), call)),
    cancel: async (id) => !!(await withRun(id, (run) => run.cancel().then(() => true))),
    update: async (id, responses) => !!(await withRun(id, (run) => reply(sdk, run, responses))),
  };
  // Tasks are made by `Run.start`, at the end of the pipeline's checks.
  const extensions = [new TasksExtension(store as TaskStore)];
  // Only McpServer takes extensions. Told of tools, it would serve them itself.
  const { server } = new McpServer(config.info, { ...options, capabilities: {}, extensions });
  server.registerCapabilities(options.capabilities!);
  return server;
}

async function reply(sdk: Sdk, run: Run, responses: Record<string, unknown>): Promise<true> {
  const number = (await run.view()).question?.number;
  const given = number && responses[`question-${number}`];
  if (!given) return true;
  const { success, output } = v.safeParse(Reply, given);
  if (!success) {
    const problem = `Decline, or accept with an \`answer\` of up to ${MAX_ANSWER} characters.`;
    throw new sdk.ProtocolError(sdk.ProtocolErrorCode.InvalidParams, problem);
  }
  await run.answer(output.action === "accept" ? output.content.answer : undefined, number);
  return true;
}
