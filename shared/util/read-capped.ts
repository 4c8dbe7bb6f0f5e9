import { Claims, nextPoll } from "./claims.ts";
import type { Claim } from "./claims.ts";

/** A read up to this size never waits. */
export const SMALL_READ = 1024 * 1024;
// An isolate has 128 MB for all its requests, and parsing a body takes several times its size.
const SHARED_BYTES = 8 * 1024 * 1024;
// The call that has read more than that gets time to finish with it before the next goes on.
const SETTLE_MS = 100;

const reads = new Claims();

/** Whether a read may go on, beside the isolate's other large ones. The largest always may. */
function hasRoom(read: Claim): boolean {
  reads.hold(read);
  const { total, largest } = reads.held();
  return total <= SHARED_BYTES || read === largest;
}

/**
 * Hands each chunk of a stream to `take`. Gives `false`, and cancels the stream, once it has passed
 * `maxBytes`. The caller keeps the reader, with which it can cancel the stream itself.
 */
export async function readCapped(
  reader: ReadableStreamDefaultReader<Uint8Array>,
  maxBytes: number,
  take: (chunk: Uint8Array) => void,
): Promise<boolean> {
  const read: Claim = { bytes: 0 };
  let ended = false;
  try {
    for (;;) {
      const { done, value } = await reader.read();
      if (done) return (ended = true);
      read.bytes += value.length;
      if (read.bytes > maxBytes) return false;
      take(value);
      while (read.bytes > SMALL_READ && !hasRoom(read)) await nextPoll();
    }
  } finally {
    if (read.bytes > SHARED_BYTES) reads.hold(read, SETTLE_MS);
    else reads.release(read);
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
  return joinBytes(chunks);
}

export function joinBytes(chunks: readonly Uint8Array[]): Uint8Array<ArrayBuffer> {
  if (chunks.length === 1) return chunks[0] as Uint8Array<ArrayBuffer>;
  const bytes = new Uint8Array(chunks.reduce((size, chunk) => size + chunk.length, 0));
  let filled = 0;
  for (const chunk of chunks) {
    bytes.set(chunk, filled);
    filled += chunk.length;
  }
  return bytes;
}
