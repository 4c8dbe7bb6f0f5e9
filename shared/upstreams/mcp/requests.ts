import type { JSONRPCMessage, Transport } from "@modelcontextprotocol/client";
import type { CappedFetch } from "./capped-fetch.ts";

interface Message {
  id?: unknown;
  method?: string;
  result?: unknown;
  params?: { requestId?: unknown; progressToken?: unknown; _meta?: { progressToken?: unknown } };
}

/**
 * Gives a connected transport's requests ids of their own, and breaks off when a reply ends with no
 * answer. Each client counts from 0, so overlapping calls in one session would otherwise get each
 * other's results.
 */
export function trackRequests(transport: Transport, capped: CappedFetch): void {
  // Some servers hold an id in 32 bits.
  const offset = Math.floor(Math.random() * 2 ** 30);
  const unanswered = new Set<unknown>();
  const results = (capped.results = new Map());
  const send = transport.send.bind(transport);
  const deliver = transport.onmessage!;

  transport.onmessage = (received, extra) => {
    const message = received as Message;
    if (message.method === undefined) {
      if (results.has(message.id)) message.result = results.get(message.id);
      results.delete(message.id);
      message.id = Number(message.id) - offset;
      unanswered.delete(message.id);
    } else if (message.method === "notifications/progress" && message.params)
      message.params.progressToken = Number(message.params.progressToken) - offset;
    deliver(received, extra);
  };

  transport.send = async (message, options) => {
    const { id, method, params } = message as Message;
    if (method === "notifications/cancelled") {
      const requestId = Number(params!.requestId) + offset;
      unanswered.delete(params!.requestId);
      return send({ ...message, params: { ...params, requestId } } as JSONRPCMessage, options);
    }
    if (method === undefined || typeof id !== "number") return send(message, options);
    const request: Message = { ...message, id: id + offset };
    if (params?._meta?.progressToken !== undefined)
      request.params = { ...params, _meta: { ...params._meta, progressToken: request.id } };
    const onRequestStreamEnd = (): void => {
      if (unanswered.has(id)) capped.breakOff("the reply ended with no answer");
    };
    unanswered.add(id);
    await send(request as JSONRPCMessage, { ...options, onRequestStreamEnd });
    if (!capped.streamed) onRequestStreamEnd();
  };
}
