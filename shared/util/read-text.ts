// In workerd, TextDecoder takes several times as long over text with any character beyond ASCII.
import { StringDecoder } from "node:string_decoder";

const FIRST_PIECE = 16 * 1024;
// At two bytes a character it stays under 128 KiB, above which V8 gives a string fresh pages.
const PIECE = 60 * 1024;
const MAX_SPARE = 64;
// In workerd one read that fills the buffer costs a fraction of a loop. Node throws on a short one.
const WHOLE_READS = "readAtLeast" in ReadableStreamBYOBReader.prototype;

// A new buffer for each body costs more than reading it.
const spare: Uint8Array<ArrayBuffer>[] = [];

/** Reads a body as text, or gives `undefined` once it is known to pass `maxBytes`. */
export function readText(
  message: Request | Response,
  maxBytes: number,
  headers: Pick<Headers, "get"> = message.headers,
): Promise<string | undefined> {
  const declared = headers.get("content-length");
  // HTTP holds a body to its declared length, but a compressed one can be far longer than that.
  if (declared === null || headers.get("content-encoding") !== null)
    return readCounted(message.body, maxBytes);
  return Number(declared) <= maxBytes ? message.text() : readCounted(message.body, -1);
}

async function readCounted(body: Response["body"], maxBytes: number): Promise<string | undefined> {
  if (!body) return "";
  const reader = body.getReader({ mode: "byob" });
  let buffer: Uint8Array<ArrayBuffer> = spare.pop() ?? new Uint8Array(FIRST_PIECE);
  const decoder = new StringDecoder();
  let text = "";
  for (let filled = 0, room = Math.floor(maxBytes) + 1; room > 0;) {
    if (filled === buffer.length) {
      text += decoder.write(buffer);
      if (filled < PIECE) buffer = new Uint8Array(PIECE);
      filled = 0;
    }
    const view: Uint8Array<ArrayBuffer> = buffer.subarray(filled, filled + room);
    const min = WHOLE_READS ? view.length : 1;
    const { value } = await reader.read(view, { min });
    if (value) buffer = new Uint8Array(value.buffer);
    filled += value?.length ?? 0;
    room -= value?.length ?? 0;
    if (value && value.length >= min) continue;

    text += decoder.end(buffer.subarray(0, filled));
    if (buffer.length > 0 && spare.length < MAX_SPARE) spare.push(buffer);
    return text.startsWith("\uFEFF") ? text.slice(1) : text;
  }
  reader.cancel().catch(() => {});
  return undefined;
}
