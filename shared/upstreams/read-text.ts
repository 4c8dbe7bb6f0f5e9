const decoder = new TextDecoder();
const FIRST_BUFFER = 16_384;
const MAX_SPARE_BYTES = 16 * 1024 * 1024;
// In workerd one read that fills the buffer costs a fraction of a loop. Node throws on a short one.
const WHOLE_READS = "readAtLeast" in ReadableStreamBYOBReader.prototype;

// A new buffer for each body costs more than reading it.
const spare: Uint8Array<ArrayBuffer>[] = [];
let spareBytes = 0;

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
  spareBytes -= spare.at(-1)?.length ?? 0;
  let buffer: Uint8Array<ArrayBuffer> = spare.pop() ?? new Uint8Array(FIRST_BUFFER);
  let filled = 0;
  while (filled <= maxBytes) {
    if (filled === buffer.length) {
      const larger = new Uint8Array(Math.min(filled * 4, maxBytes + 1));
      larger.set(buffer);
      buffer = larger;
    }
    const view: Uint8Array<ArrayBuffer> = buffer.subarray(filled, maxBytes + 1);
    const min = WHOLE_READS ? view.length : 1;
    const { value } = await reader.read(view, { min });
    if (value) buffer = new Uint8Array(value.buffer);
    filled += value?.length ?? 0;
    if (value && value.length >= min) continue;

    const text = decoder.decode(buffer.subarray(0, filled));
    if (buffer.length > 0 && spareBytes + buffer.length <= MAX_SPARE_BYTES) {
      spare.push(buffer);
      spareBytes += buffer.length;
    }
    return text;
  }
  reader.cancel().catch(() => {});
  return undefined;
}
