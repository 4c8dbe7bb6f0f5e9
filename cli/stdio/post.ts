import { once } from "node:events";
import { request as http } from "node:http";
import type { IncomingMessage } from "node:http";
import { request as https } from "node:https";
import { text } from "node:stream/consumers";
import { createParser } from "eventsource-parser";

/** Not `fetch`, which gives up after five minutes, while a call may wait longer for a person. */
export async function post(
  url: URL,
  headers: Record<string, string>,
  body: string,
  signal: AbortSignal,
): Promise<IncomingMessage> {
  const secure = url.protocol === "https:";
  const request = (secure ? https : http)(url, {
    method: "POST",
    headers: {
      ...headers,
      "content-type": "application/json",
      accept: "application/json, text/event-stream",
    },
    signal,
    // A local runtime may close an idle connection just as it is used again.
    agent: secure ? undefined : false,
  });
  // Once there is a response, reading that reports any failure.
  const [response] = await once(request.on("error", () => {}).end(body), "response");
  return response;
}

/** Hands over the text of each message in a response, as it arrives. */
export async function readMessages(
  response: IncomingMessage,
  onMessage: (text: string) => void,
): Promise<void> {
  if (!response.headers["content-type"]?.startsWith("text/event-stream"))
    return onMessage(await text(response));
  const parser = createParser({ onEvent: ({ data }) => onMessage(data) });
  for await (const chunk of response.setEncoding("utf8")) parser.feed(chunk);
}
