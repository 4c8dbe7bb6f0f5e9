import type { SyncKvStorage } from "@cloudflare/workers-types";
import { KEEP_MS, MAX_APPROVALS } from "./approvals.ts";

const PREFIX = "record:reply:";

/** "unanswered": the client gave no word of a person's. "cancelled": it gave up the call. */
export type Reply = "yes" | "no" | "unanswered" | "cancelled";

interface Expected {
  format: 1;
  /** The JSON-RPC id of the call that waits. */
  callId: unknown;
  until: number;
  reply?: Reply;
}

/** Hands a 2025-era client's reply to the call that waits for it, which may be in another isolate. */
export class Replies {
  readonly #kv: SyncKvStorage;
  readonly #wake = new Map<string, () => void>();

  constructor(kv: SyncKvStorage) {
    this.#kv = kv;
  }

  /** Says whether there was room for another. */
  expectReply(id: string, callId: unknown): boolean {
    for (const [old, { until }] of this.#all())
      if (until <= Date.now()) this.#kv.delete(PREFIX + old);
    if (this.#all().length >= MAX_APPROVALS) return false;
    this.#kv.put<Expected>(PREFIX + id, { format: 1, callId, until: Date.now() + KEEP_MS });
    return true;
  }

  /** The first reply counts. */
  putReply(id: string, reply: Reply): void {
    const expected = this.#kv.get<Expected>(PREFIX + id);
    if (!expected || expected.reply || expected.until <= Date.now()) return;
    this.#kv.put(PREFIX + id, { ...expected, reply });
    this.#wake.get(id)?.();
  }

  cancelCall(callId: unknown): void {
    for (const [id, expected] of this.#all())
      if (expected.callId === callId) this.putReply(id, "cancelled");
  }

  /** `null` when none has come within `waitMs`, and one still may. */
  async awaitReply(id: string, waitMs: number): Promise<Reply | null> {
    const first = this.#take(id);
    if (first) return first;
    const { promise, resolve } = Promise.withResolvers<void>();
    const timer = setTimeout(resolve, waitMs);
    this.#wake.set(id, resolve);
    await promise;
    clearTimeout(timer);
    this.#wake.delete(id);
    return this.#take(id);
  }

  #take(id: string): Reply | null {
    const expected = this.#kv.get<Expected>(PREFIX + id);
    if (expected && !expected.reply && expected.until > Date.now()) return null;
    this.#kv.delete(PREFIX + id);
    return expected?.reply ?? "unanswered";
  }

  #all(): [id: string, expected: Expected][] {
    const all = this.#kv.list<Expected>({ prefix: PREFIX });
    return Array.from(all, ([key, expected]) => [key.slice(PREFIX.length), expected]);
  }
}
