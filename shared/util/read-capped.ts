import { endRead, hasRoom, SMALL_READ } from "./large-reads.ts";
import type { Read } from "./large-reads.ts";

const WAIT_MS = 5;

/**
 * Hands each chunk of a stream to `take`. Gives `false`, and cancels the stream, once it has passed
 * `maxBytes`. The caller keeps the reader, with which it can cancel the stream itself.
 */
export async function readCapped(
  reader: ReadableStreamDefaultReader<Uint8Array>,
  maxBytes: number,
  take: (chunk: Uint8Array) => void,
): Promise<boolean> {
  const read: Read = { bytes: 0, activeAt: 0 };
  let ended = false;
  try {
    for (;;) {
      const { done, value } = await reader.read();
      if (done) return (ended = true);
      read.bytes += value.length;
      if (read.bytes > maxBytes) return false;
      take(value);
      // Polled, since requests cannot share a promise.
      while (read.bytes > SMALL_READ && !hasRoom(read))
        await new Promise((resolve) => setTimeout(resolve, WAIT_MS));
    }
  } finally {
    endRead(read);
    if (!ended) reader.cancel().catch(() => {});
  }
}

/** A whole stream, or `undefined` once it has passed `maxBytes`. */
export async function readBytes(
  stream: ReadableStream<Uint8Array> | null,
  maxBytes: number,
): Promise<Uint8Array<ArrayBuffer> | undefined> {
  const chunks: Uint8Array[] = [];
  if (stream && !(await readCapped(stream.getReader(), maxBytes, (chunk) => chunks.push(chunk))))
    return undefined;
  if (chunks.length === 1) return chunks[0] as Uint8Array<ArrayBuffer>;
  const bytes = new Uint8Array(chunks.reduce((size, chunk) => size + chunk.length, 0));
  let filled = 0;
  for (const chunk of chunks) {
    bytes.set(chunk, filled);
    filled += chunk.length;
  }
  return bytes;
}
