import { InMemoryTaskStore as Store1 } from "@modelcontextprotocol/sdk/experimental/tasks/stores/in-memory.js";
import { McpServer as McpServer1 } from "@modelcontextprotocol/sdk/server/mcp.js";
import { WebStandardStreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/webStandardStreamableHttp.js";
import { createMcpHandler, McpServer } from "@modelcontextprotocol/server";
import { InMemoryTaskStore, TasksExtension } from "@modelcontextprotocol/server/ext/tasks";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { liveOffer } from "../../../cli/pin/offer.ts";
import { updateLock } from "../../../cli/pin/update.ts";
import { callMask, narrow } from "../../../shared/index.ts";
import { UNCERTAIN } from "../../../shared/mask/pipeline.ts";
import { mcp, resultText } from "../../../shared/mcp.ts";
import { startUpstream } from "../../support/upstream.ts";
import { handlerOf, text } from "./servers.ts";

const info = { name: "upstream", version: "1.0.0" };
type Ending = "completed" | "failed" | "never";

function legacy(ending: Ending) {
  const taskStore = new Store1();
  onTestFinished(() => taskStore.cleanup());
  const fetch = async (request: Request) => {
    const capabilities = { tasks: { cancel: {}, requests: { tools: { call: {} } } } };
    const server = new McpServer1(info, { capabilities, taskStore });
    server.experimental.tasks.registerToolTask(
      "research",
      { execution: { taskSupport: "required" } },
      {
        async createTask({ taskStore: store }: any) {
          const task = await store.createTask({ pollInterval: 10 });
          const result = ending === "failed" ? { ...text("broke"), isError: true } : text("found");
          if (ending !== "never")
            setTimeout(() => void taskStore.storeTaskResult(task.taskId, ending, result), 20);
          return { task };
        },
      } as never,
    );
    const transport = new WebStandardStreamableHTTPServerTransport({});
    await server.connect(transport);
    return transport.handleRequest(request);
  };
  return { fetch, statuses: async () => taskStore.getAllTasks().map(({ status }) => status) };
}

function modern(ending: Ending) {
  const store = new InMemoryTaskStore();
  onTestFinished(() => store.close());
  const ids: string[] = [];
  const { fetch } = createMcpHandler(() => {
    const tasks = new TasksExtension(store, { defaultPollIntervalMs: 10 });
    const server = new McpServer(info, { extensions: [tasks] });
    server.registerTool("research", {}, async (context) => {
      const task = await tasks.create(context);
      ids.push(task.taskId);
      const handle = store.handle(task.taskId);
      if (ending === "completed") await handle.complete(text("found") as never);
      if (ending === "failed") await handle.fail({ code: -32602, message: "broke" });
      return task as never;
    });
    return server;
  });
  const statuses = () => Promise.all(ids.map(async (id) => (await store.get(id))!.status));
  return { fetch, statuses };
}

describe.each([
  ["2025", legacy],
  ["2026", modern],
])("a pinned tool that requires a task, in %s", (_, serve) => {
  async function pinned(ending: Ending, timeoutMs?: number) {
    const { fetch, statuses } = serve(ending);
    const { url, close } = await startUpstream(handlerOf(fetch));
    onTestFinished(close);
    const options = { name: "up", url, labels: [] };
    const offer = await liveOffer(".", mcp({ ...options, lock: { format: 1, tools: {} } }), {});
    const { tools } = mcp({ ...options, timeoutMs, lock: updateLock(undefined, offer).lock });
    return { call: () => callMask(narrow(tools.research!), {}), statuses };
  }

  test("runs once, and gives its result", async () => {
    const { call, statuses } = await pinned("completed");
    expect(resultText(await call())).toBe("found");
    expect(await statuses()).toEqual(["completed"]);
  });

  test("may have written when it fails", async () => {
    await expect((await pinned("failed")).call()).rejects.toThrow(UNCERTAIN);
  });

  test("is cancelled when the time is up", async () => {
    const { call, statuses } = await pinned("never", 1000);
    await expect(call()).rejects.toThrow("did not answer in time");
    await vi.waitFor(async () => expect(await statuses()).toEqual(["cancelled"]), 5000);
  });
});
