import {
  AgentCard,
  Message,
  Task,
  TaskArtifactUpdateEvent,
  TaskStatusUpdateEvent,
} from "@a2a-js/sdk";
import {
  AgentEvent,
  DefaultRequestHandler,
  InMemoryTaskStore,
  JsonRpcTransportHandler,
  ServerCallContext,
  validateVersion,
} from "@a2a-js/sdk/server";
import type { AgentExecutor, ExecutionEventBus } from "@a2a-js/sdk/server";
import { startUpstream } from "../support/upstream.ts";

/** What the agent does on one message. With `reply`, it answers at once and makes no task. */
export interface Turn {
  state?: "WORKING" | "INPUT_REQUIRED" | "COMPLETED" | "FAILED";
  says?: string;
  artifacts?: { name: string; parts: object[] }[];
  reply?: object[];
}

const card = AgentCard.fromJSON({
  name: "scripted",
  supportedInterfaces: [{ url: "/rpc", protocolBinding: "JSONRPC", protocolVersion: "1.0" }],
  capabilities: {},
});

/** The A2A SDK's own server, on loopback, around a scripted agent. It also serves `files`. */
export async function startAgent() {
  let turns: Turn[] = [];
  const heard: string[] = [];
  const cancelled: string[] = [];
  const files: Record<string, Buffer | { location: string }> = {};
  const open = new Map<string, { contextId: string; release: () => void }>();
  const message = (parts: object[]) => ({
    messageId: crypto.randomUUID(),
    role: "ROLE_AGENT",
    parts,
  });
  const setStatus = (bus: ExecutionEventBus, ids: object, state: string, says?: string) => {
    const status = { state: `TASK_STATE_${state}`, message: says && message([{ text: says }]) };
    bus.publish(
      AgentEvent.statusUpdate(
        TaskStatusUpdateEvent.fromJSON({ ...ids, status: JSON.parse(JSON.stringify(status)) }),
      ),
    );
  };
  const executor: AgentExecutor = {
    async execute({ taskId, contextId, task, userMessage }, bus) {
      const turn = turns[heard.push(userMessage.parts[0]!.content!.value) - 1]!;
      if (turn.reply) return bus.publish(AgentEvent.message(Message.fromJSON(message(turn.reply))));
      const status = { state: "TASK_STATE_SUBMITTED" };
      bus.publish(AgentEvent.task(task ?? Task.fromJSON({ id: taskId, contextId, status })));
      // Long enough for a poll to find a question that was answered already.
      await new Promise((resolve) => setTimeout(resolve, 300));
      for (const one of turn.artifacts ?? []) {
        const artifact = { artifactId: crypto.randomUUID(), ...one };
        bus.publish(
          AgentEvent.artifactUpdate(
            TaskArtifactUpdateEvent.fromJSON({ taskId, contextId, artifact }),
          ),
        );
      }
      const cancel = new Promise<void>((release) => open.set(taskId, { contextId, release }));
      setStatus(bus, { taskId, contextId }, turn.state ?? "COMPLETED", turn.says);
      if (turn.state === "WORKING") await cancel;
    },
    async cancelTask(taskId, bus) {
      cancelled.push(taskId);
      setStatus(bus, { taskId, contextId: open.get(taskId)?.contextId }, "CANCELED");
      open.get(taskId)?.release();
    },
  };
  const rpc = new JsonRpcTransportHandler(
    new DefaultRequestHandler(card, new InMemoryTaskStore(), executor),
  );
  const server = await startUpstream(({ url, body, headers }, response) => {
    const file = files[url];
    if (file)
      return Buffer.isBuffer(file) ? response.end(file) : response.writeHead(302, file).end();
    const requestedVersion = String(headers["a2a-version"]);
    validateVersion(requestedVersion, card, "JSONRPC");
    return rpc.handle(body, new ServerCallContext({ requestedVersion }));
  });
  return {
    ...server,
    heard,
    cancelled,
    files,
    play(...next: Turn[]) {
      turns = next;
      heard.length = cancelled.length = server.seen.length = 0;
    },
  };
}

export type AgentServer = Awaited<ReturnType<typeof startAgent>>;
