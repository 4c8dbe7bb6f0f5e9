import { startModelServer } from "../../support/model-server.ts";
import type { Script } from "../../support/model-server.ts";
import { startUpstream } from "../../support/upstream.ts";

function messageEvents({ content, stop_reason, usage, ...message }: any) {
  const blocks = content.flatMap((block: any, index: number) => {
    const [start, delta] =
      block.type === "text"
        ? [{ text: "" }, { type: "text_delta", text: block.text }]
        : [{ input: {} }, { type: "input_json_delta", partial_json: JSON.stringify(block.input) }];
    return [
      { type: "content_block_start", index, content_block: { ...block, ...start } },
      { type: "content_block_delta", index, delta },
      { type: "content_block_stop", index },
    ];
  });
  return [
    { type: "message_start", message: { ...message, content: [], usage } },
    ...blocks,
    { type: "message_delta", delta: { stop_reason }, usage },
    { type: "message_stop" },
  ];
}

/** A tool in a namespace is scripted as "namespace.tool". */
function responseEvents(response: any) {
  const items = response.output.map((item: any) => {
    const [, namespace, name] = /^(.+)\.(.+)$/.exec(item.name ?? "") ?? [];
    return { type: "response.output_item.done", item: name ? { ...item, namespace, name } : item };
  });
  return [
    { type: "response.created", response },
    ...items,
    { type: "response.completed", response },
  ];
}

const EVENTS: Record<string, (whole: any) => any[]> = {
  "/messages": messageEvents,
  "/responses": responseEvents,
  ":streamGenerateContent": (whole) => [whole],
};

/** The scripted model, with each answer sent as the stream of events that a coding client asks for. */
export async function startStreamingModel(script: Script) {
  const model = await startModelServer(script);
  const front = await startUpstream(async ({ url, body }, response) => {
    const path = url.split("?")[0]!;
    const [, events] = Object.entries(EVENTS).find(([end]) => path.endsWith(end)) ?? [];
    if (!events) return response.writeHead(404).end();
    const plain = new URL(path.replace(":streamGenerate", ":generate"), model.url);
    const whole = await fetch(plain, { method: "POST", body }).then(
      (one) => one.json(),
      () => undefined,
    );
    if (!whole) return response.destroy();
    response.writeHead(200, { "content-type": "text/event-stream" });
    for (const event of events(whole))
      response.write(
        `${event.type ? `event: ${event.type}\n` : ""}data: ${JSON.stringify(event)}\n\n`,
      );
    return response.end();
  });
  return { url: front.url, close: () => (front.close(), model.close()) };
}
