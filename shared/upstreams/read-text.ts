const decoder = new TextDecoder();
const FIRST_READ = 16_384;
// In workerd one read that fills the buffer costs a fraction of a loop. Node throws on a short one.
const WHOLE_READS = "readAtLeast" in ReadableStreamBYOBReader.prototype;

/**
 * Reads a body as text, or gives `undefined` once it passes `maxBytes`. `Content-Length` only sizes
 * the buffer, since a compressed body can be far longer than it says.
 */
export async function readText(
  message: Pick<Response, "body" | "headers">,
  maxBytes: number,
): Promise<string | undefined> {
  if (!message.body) return "";
  const reader = message.body.getReader({ mode: "byob" });
  const declared =
    Math.max(0, Math.trunc(Number(message.headers.get("content-length")))) || FIRST_READ;
  let buffer = new Uint8Array(Math.min(declared, maxBytes) + 1);
  for (let filled = 0; ;) {
    const min = WHOLE_READS ? buffer.length - filled : 1;
    const { value } = await reader.read(buffer.subarray(filled), { min });
    const read = value?.length ?? 0;
    if (value) buffer = new Uint8Array(value.buffer);
    filled += read;
    if (read < min) return decoder.decode(buffer.subarray(0, filled));
    if (filled < buffer.length) continue;
    if (filled > maxBytes) {
      reader.cancel().catch(() => {});
      return undefined;
    }
    const larger = new Uint8Array(Math.min(Math.max(filled * 4, FIRST_READ), maxBytes + 1));
    larger.set(buffer);
    buffer = larger;
  }
}
