import { Client, SdkHttpError, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import type { DiscoverResult, Tool } from "@modelcontextprotocol/client";
import { TasksClientExtension } from "@modelcontextprotocol/client/ext/tasks";
import { textOf } from "../../mask/result.ts";
import type { ToolResult } from "../../mask/result.ts";
import type { Call } from "../../mask/types.ts";
import { isRecord } from "../../schema/json-schema.ts";
import type { MaskError } from "../../util/errors.ts";
import { excerpt, redactText } from "../../util/redact.ts";
import { parseUrl, readValue } from "../connection.ts";
import type { McpAttempt } from "./attempt.ts";
import { cappedFetch } from "./capped-fetch.ts";
import { connectionRefusal, failure, toolFailure } from "./failure.ts";
import { trackRequests } from "./requests.ts";
import { callAsLegacyTask, callAsTask, needsTasks } from "./tasks.ts";

/** All that a later request needs to call the upstream with no handshake. */
export interface Attachment {
  discover?: DiscoverResult;
  sessionId?: string;
  protocolVersion?: string;
}

export interface McpConnection {
  readonly attachment: Attachment;
  /** Told when the upstream turns down the connection itself. */
  onBroken?: () => void;
  /** The upstream no longer knows the attachment, so it did not run the last call. */
  lost?: boolean;
  callTool(tool: string, args: unknown): Promise<ToolResult>;
  listTools(): Promise<Tool[]>;
  /** The names of what it offers beside tools. Templates count as resources. */
  listOthers(): Promise<{ resources: string[]; prompts: string[] }>;
  /** With `end`, the upstream's session is ended too. */
  close(end?: boolean): void;
}

const MAX_ERROR_TEXT = 4000;

export async function openConnection(
  mcpAttempt: McpAttempt,
  known?: Attachment,
  tasks?: TasksClientExtension,
): Promise<McpConnection> {
  const { server, call, signal, timeoutMs: timeout } = mcpAttempt;
  const { name, url, lock } = server.options;
  const capped = cappedFetch(mcpAttempt);
  const transport = new StreamableHTTPClientTransport(parseUrl(readValue(url, call)!, name), {
    fetch: capped.fetch,
    // Any session id, even an empty one, makes the client skip the 2025-era handshake.
    sessionId: known && !known.discover ? (known.sessionId ?? "") : undefined,
    protocolVersion: known?.protocolVersion,
  });
  const client = new Client(
    { name: "toolmask", version: "1.0.0" },
    { versionNegotiation: { mode: "auto" }, extensions: tasks && [tasks] },
  );
  const limits = { signal, timeout };

  const attempt = <Result>(work: Promise<Result>): Promise<Result> =>
    Promise.race([work, capped.broken]).catch((error: unknown) => {
      if (error instanceof SdkHttpError) connection.onBroken?.();
      throw failure(name, capped.failure ?? error, capped.refusalHeaders);
    });

  /** A request that cannot be at fault shows whether the refusal was about the attachment. */
  const isLost = async (error: unknown): Promise<boolean> => {
    const status = connectionRefusal(error);
    const { sessionId, discover } = connection.attachment;
    if (!status || !(sessionId ?? known)) return false;
    if (status === 404 && sessionId) return true;
    return (discover ? client.discover(limits) : client.ping(limits)).then(
      () => false,
      (again: unknown) => connectionRefusal(again) === status,
    );
  };

  const send = (tool: string, args: unknown): Promise<unknown> => {
    const onprogress =
      call.progress &&
      ((step: { progress: number; total?: number; message?: string }): void => {
        const message = step.message && redactText(step.message, call.secrets);
        call.progress!({ progress: step.progress, total: step.total, message });
      });
    const { inputSchema, execution } = lock.tools[tool]!;
    // With the pinned definition the client looks nothing up; the mask checks the output.
    const toolDefinition = { name: tool, inputSchema } as Tool;
    const params = { name: tool, arguments: args as Record<string, unknown> };
    const options = { signal, timeout: timeout * 2, onprogress, toolDefinition };
    if (tasks) return callAsTask(tasks, params, options, timeout);
    if (execution?.taskSupport === "required" && !connection.attachment.discover)
      return callAsLegacyTask(client, params, options);
    return client.callTool(params, options);
  };

  const connection: McpConnection = {
    attachment: { ...known },
    async callTool(tool, args) {
      const answer = send(tool, args).catch(async (error: unknown) => {
        connection.lost = await isLost(error);
        if (tasks || !needsTasks(error)) throw error;
        // Tasks are offered only now, or a server could choose one where a plain answer serves better.
        const capable = await openConnection(
          mcpAttempt,
          connection.attachment,
          new TasksClientExtension(),
        );
        return capable.callTool(tool, args).finally(() => capable.close());
      });
      return checked(name, (await attempt(answer)) as ToolResult, call);
    },
    listTools: async () => (await attempt(client.listTools(undefined, limits))).tools,
    async listOthers() {
      // Many servers declare a capability and have none, or answer only one of these.
      const names = (list: Promise<{ name: string }[]>): Promise<string[]> =>
        list.then((items) => items.map((item) => item.name)).catch(() => []);
      const has = client.getServerCapabilities();
      const [resources = [], templates = [], prompts = []] = await Promise.all([
        has?.resources &&
          names(
            client.request({ method: "resources/list" }, limits).then((page) => page.resources),
          ),
        has?.resources &&
          names(
            client
              .request({ method: "resources/templates/list" }, limits)
              .then((page) => page.resourceTemplates),
          ),
        has?.prompts &&
          names(client.request({ method: "prompts/list" }, limits).then((page) => page.prompts)),
      ]);
      return { resources: [...resources, ...templates], prompts };
    },
    close(end) {
      // Closing is costly, and after plain replies there is nothing to release.
      if (!end && !signal.aborted && !capped.streamed) return;
      const closing = async (): Promise<void> => {
        if (signal.aborted) await capped.flush();
        if (end) await transport.terminateSession();
      };
      const closed = closing()
        .finally(() => client.close())
        .catch(() => {});
      if (end || signal.aborted) call.waitUntil?.(closed);
    },
  };

  const prior = known?.discover && { kind: "modern" as const, discover: known.discover };
  try {
    await attempt(client.connect(transport, { prior, ...limits }));
  } catch (error) {
    connection.close();
    (error as MaskError).facts.uncertain = false;
    throw error;
  }
  trackRequests(transport, capped);
  if (known) return connection;
  const { sessionId, protocolVersion } = transport;
  Object.assign(connection.attachment, {
    discover: client.getDiscoverResult(),
    sessionId,
    protocolVersion,
  });
  return connection;
}

function checked(name: string, result: ToolResult, call: Call): ToolResult {
  const { content, structuredContent, _meta } = result;
  if (result.isError) {
    const reason = excerpt(content.map(textOf).join("\n").trim(), call.secrets, MAX_ERROR_TEXT);
    throw toolFailure(name, reason);
  }
  return {
    content,
    ...(isRecord(structuredContent) && { structuredContent }),
    ...(_meta && { _meta }),
  };
}
