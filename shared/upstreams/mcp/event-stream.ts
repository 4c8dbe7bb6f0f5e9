import { createParser } from "eventsource-parser";
import { joinBytes } from "../../util/read-capped.ts";

const [LINE_FEED, RETURN] = [10, 13];

/** Passes on the server-sent events that `read` takes in, each with the data that `rewrite` gives. */
export function rewriteEvents(
  read: (take: (chunk: Uint8Array) => void) => Promise<void>,
  cancel: (reason: unknown) => Promise<void>,
  rewrite: (data: string) => string,
): ReadableStream<Uint8Array> {
  const decoder = new TextDecoder();
  return new ReadableStream({
    start(controller) {
      const write = (text: string): void => controller.enqueue(new TextEncoder().encode(text));
      const parser = createParser({
        onRetry: (ms) => write(`retry: ${ms}\n`),
        onEvent({ id = "", event = "message", data }) {
          const lines = rewrite(data).replaceAll("\n", "\ndata: ");
          write(`${id && `id: ${id}\n`}event: ${event}\ndata: ${lines}\n\n`);
        },
      });
      // The parser would hold a long line twice, in pieces and whole, at up to twice its bytes.
      const line: Uint8Array[] = [];
      read((chunk) => {
        const end = Math.max(chunk.lastIndexOf(LINE_FEED), chunk.lastIndexOf(RETURN)) + 1;
        if (end > 0) {
          const lines = joinBytes([...line.splice(0), chunk.subarray(0, end)]);
          parser.feed(decoder.decode(lines));
        }
        if (end < chunk.length) line.push(chunk.subarray(end));
      })
        .then(() => controller.close())
        .catch((error: unknown) => controller.error(error));
    },
    cancel,
  });
}
