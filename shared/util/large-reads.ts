/** A read up to this size never waits. */
export const SMALL_READ = 1024 * 1024;
// An isolate has 128 MB for all its requests, and parsing a body takes several times its size.
const SHARED_BYTES = 16 * 1024 * 1024;
// The code of a request that is dropped stops where it stands, so its read may never be ended.
const IDLE_MS = 2000;

export interface Read {
  bytes: number;
  activeAt: number;
}

const reads = new Set<Read>();

/** Whether a read may go on, beside the isolate's other large ones. The largest always may. */
export function hasRoom(read: Read): boolean {
  read.activeAt = Date.now();
  reads.add(read);
  let total = 0;
  let largest = 0;
  for (const other of reads) {
    if (read.activeAt - other.activeAt > IDLE_MS) reads.delete(other);
    else {
      total += other.bytes;
      largest = Math.max(largest, other.bytes);
    }
  }
  return total <= SHARED_BYTES || read.bytes === largest;
}

export function endRead(read: Read): void {
  reads.delete(read);
}
