import type { SyncKvStorage } from "@cloudflare/workers-types";
import type { Env } from "../mask/call.ts";
import type { Acquired, SessionStore, StoredSession } from "../mask/conversation.ts";

/** Without a session, the entry only remembers that one was closed. */
interface Entry {
  session?: StoredSession;
  due: number;
}

interface Lease {
  id: string;
  keepMs: number;
  over: Promise<void>;
  end(): void;
}

const PREFIX = "session:";
const REMEMBER_LOSS_MS = 24 * 3_600_000;

/** A conversation's upstream sessions. Of calls that find none, one opens it and the others wait. */
export class Sessions implements SessionStore {
  readonly #kv: SyncKvStorage;
  readonly #env: Env;
  readonly #leases = new Map<string, Lease>();

  constructor(kv: SyncKvStorage, env: Env) {
    this.#kv = kv;
    this.#env = env;
  }

  async acquire(
    key: string,
    { keepMs, leaseMs }: { keepMs: number; leaseMs: number },
    expired?: string,
  ): Promise<Acquired> {
    for (let held; (held = this.#leases.get(key));) await held.over;
    const entry = this.#kv.get<Entry>(PREFIX + key);
    // The idle time counts from when the call must have ended.
    const keep = keepMs + leaseMs;
    if (entry?.session && entry.session.id !== expired) {
      this.#kv.put(PREFIX + key, { ...entry, due: Math.max(entry.due, Date.now() + keep) });
      return { session: entry.session };
    }
    const { promise: over, resolve } = Promise.withResolvers<void>();
    const end = (): void => {
      clearTimeout(timer);
      this.#leases.delete(key);
      resolve();
    };
    const timer = setTimeout(end, leaseMs);
    const id = crypto.randomUUID();
    this.#leases.set(key, { id, keepMs: keep, over, end });
    return { lease: id, lost: entry !== undefined };
  }

  async publish(key: string, id: string, session?: StoredSession): Promise<boolean> {
    const lease = this.#leases.get(key);
    if (lease?.id !== id) return false;
    if (session) this.#kv.put(PREFIX + key, { session, due: Date.now() + lease.keepMs });
    lease.end();
    return true;
  }

  nextDue(): number {
    return Math.min(...this.#entries().map(([, entry]) => entry.due));
  }

  count(): number {
    return this.#entries().filter(([, entry]) => entry.session).length;
  }

  async closeIdle(before: number): Promise<void> {
    const closing = this.#entries().flatMap(([key, { session, due }]) => {
      if (due > before) return [];
      if (session) this.#kv.put(key, { due: Date.now() + REMEMBER_LOSS_MS });
      else this.#kv.delete(key);
      return session?.close ? this.#close(session.close) : [];
    });
    await Promise.all(closing);
  }

  #entries(): [string, Entry][] {
    return [...this.#kv.list<Entry>({ prefix: PREFIX })];
  }

  async #close({ url, headers, binding }: NonNullable<StoredSession["close"]>): Promise<void> {
    const init = {
      method: "DELETE",
      headers,
      redirect: "manual",
      signal: AbortSignal.timeout(10_000),
    } as const;
    try {
      const through = binding
        ? (this.#env[binding] as { fetch: typeof fetch } | undefined)
        : globalThis;
      if (!through) throw new Error(`This Worker needs the binding ${binding} too.`);
      await (await through.fetch(url, init)).body?.cancel();
    } catch (error) {
      console.error(
        JSON.stringify({ event: "session_not_closed", detail: (error as Error).message }),
      );
    }
  }
}
