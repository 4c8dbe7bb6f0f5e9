import type { Entry } from "./entry.ts";

/** Takes an entry. The request must keep the work that it gets back alive, if any. */
export type Batcher = (entry: Entry) => Promise<void> | undefined;

const DELAY_MS = 1000;
// After this long, the request that was to send the batch is taken for dead.
const OVERDUE_MS = 5000;
// Calls and operations together.
const MAX_WAITING = 4096;
// Such a call may have used up its 50 subrequests, and must not lose the entries of others.
const MANY_OPERATIONS = 15;

/** The cause is fixed text, since a URL or a header may hold a secret. */
export function reportLoss(cause: string): void {
  console.error(JSON.stringify({ event: "telemetry_lost", cause }));
}

/**
 * Collects an isolate's entries for a second, so that a busy Worker makes few subrequests. The
 * request that opens a batch sends it: requests share data here, and never a pending promise.
 */
export function batcher(send: (entries: Entry[]) => Promise<void>): Batcher {
  let waiting: Entry[] = [];
  let size = 0;
  let dropped = 0;
  let openedAt = -Infinity;

  const takeAll = (): Entry[] => {
    const entries = waiting;
    if (dropped > 0) reportLoss(`The queue was full, and ${dropped} records were dropped.`);
    [waiting, size, dropped, openedAt] = [[], 0, 0, -Infinity];
    return entries;
  };
  const sendLater = async (take: () => Entry[]): Promise<void> => {
    await new Promise((resolve) => setTimeout(resolve, DELAY_MS));
    const entries = take();
    if (entries.length > 0) await send(entries).catch(() => reportLoss("Encoding failed."));
  };

  return (entry) => {
    const heavy = entry.steps.length > MANY_OPERATIONS;
    if (heavy) return sendLater(() => [entry]);
    if (size < MAX_WAITING) {
      waiting.push(entry);
      size += 1 + entry.steps.length;
    } else dropped++;
    if (entry.ended - openedAt < OVERDUE_MS) return undefined;
    openedAt = entry.ended;
    return sendLater(takeAll);
  };
}
