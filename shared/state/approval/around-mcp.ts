import { baseOf } from "../../account/base.ts";
import type { CallSource, Mask } from "../../mask/types.ts";
import { mayAskForTaint } from "../../policy/taint-rules.ts";
import type { ServerConfig } from "../../server/config.ts";
import { VERSION_KEY } from "../../server/mcp-request.ts";
import type { McpRequest } from "../../server/mcp-request.ts";
import type { Ask, Objects } from "../address.ts";
import { threadId } from "../chat.ts";
import { linkTo } from "../page/link.ts";
import { askingSession, withSessionId } from "../session-id.ts";
import { approver } from "./approver.ts";
import type { Retry } from "./ask-by-retry.ts";
import { QUESTION_ID } from "./ask-on-stream.ts";
import type { AskingStream } from "./ask-on-stream.ts";
import { withEvents } from "../../server/event-stream.ts";
import { replyIn } from "./form.ts";

interface Message {
  id?: unknown;
  method?: unknown;
  params?: (Retry & { requestId?: unknown }) | null;
  result?: unknown;
}

declare module "../../mask/types.ts" {
  interface CallSource {
    /** Absent in a direct call and in a long run. */
    received?: { request: Request; retry: Retry };
    /** In a long run, where the Worker was served when it started. */
    base?: string;
  }
}

/** Answers an MCP request through `next`, and gives its calls their ways to reach a person. */
export async function aroundMcp(
  objects: Objects,
  config: ServerConfig,
  { request, source, message, target }: McpRequest,
  next: () => Response | Promise<Response>,
): Promise<Response> {
  const { id, method, params, result } = (message ?? {}) as Message;
  if (method === "initialize")
    return config.mcpSessions === false ? next() : withSessionId(await next(), message);

  const endpoint = (): string => baseOf(request) + new URL(request.url).pathname;
  const answer = async (stream?: AskingStream): Promise<Response> => {
    const ways: Pick<CallSource, "approve" | "link" | "restarts" | "received"> = {
      received: { request, retry: params ?? {} },
      approve: approver(config, objects, endpoint, params ?? {}, stream),
      restarts: !stream,
      link: (call) => linkTo(objects, request, call),
    };
    Object.assign(source, ways);
    if (target) Object.assign(target.call, ways);
    // A list names no thread, so it cannot show what a thread has closed.
    const lists = config.closable && !source.meta?.[VERSION_KEY] && !threadId(source);
    if (!lists || !target?.mask.labels.length) return next();
    return withEvents(async (events) => {
      const listChanged = (): void => events.send({ method: "notifications/tools/list_changed" });
      source.listChanged = target.call.listChanged = listChanged;
      return next();
    });
  };
  const session = askingSession(source);
  if (!session || source.meta?.[VERSION_KEY]) return answer();

  // A reply has no `_meta`, so it cannot be told which conversation it belongs to.
  const replies: Ask = (...question) =>
    objects.asker(source, [source.caller.id, null, `replies ${session}`])(...question);
  const mayAsk = (mask: Mask): boolean =>
    Boolean(mask.confirm) || mayAskForTaint(mask, config.slots.taint);
  if (target && mayAsk(target.mask))
    return withEvents((events) => answer({ callId: id, events, replies }));
  if (method === undefined && typeof id === "string" && id.startsWith(QUESTION_ID)) {
    await replies("putReply", [id, replyIn(result)]);
    return new Response(null, { status: 202 });
  }
  if (method === "notifications/cancelled" && config.masks.some(mayAsk))
    await replies("cancelCall", [params?.requestId]);
  return answer();
}
