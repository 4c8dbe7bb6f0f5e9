import type { SyncKvStorage } from "@cloudflare/workers-types";
import type { Env } from "../mask/setting.ts";
import type { Acquired, SessionStore, StoredSession } from "../upstreams/mcp/session-store.ts";
import { Seal, STATE_KEY } from "./seal.ts";

/** Without a session, the entry only remembers that one was closed. */
interface Entry {
  session?: StoredSession;
  /** The session's other members, encrypted. */
  sealed?: string;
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
  readonly #seal: Seal;
  readonly #leases = new Map<string, Lease>();

  constructor(kv: SyncKvStorage, env: Env) {
    this.#kv = kv;
    this.#env = env;
    this.#seal = new Seal(env);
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
      const { id, data } = await this.#unseal(entry);
      // Under another key, the session is as good as expired.
      if (data === undefined) return this.acquire(key, { keepMs, leaseMs }, id);
      return { session: { id, data } };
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
    // First, so that nothing can come between the lease's check and its end.
    const entry = session && (await this.#sealed(session));
    const lease = this.#leases.get(key);
    if (lease?.id !== id) return false;
    if (entry) this.#kv.put(PREFIX + key, { ...entry, due: Date.now() + lease.keepMs });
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
    const closing = this.#entries().flatMap(([key, entry]) => {
      if (entry.due > before) return [];
      if (entry.session) this.#kv.put(key, { due: Date.now() + REMEMBER_LOSS_MS });
      else this.#kv.delete(key);
      return entry.session ? this.#close(entry) : [];
    });
    await Promise.all(closing);
  }

  #entries(): [string, Entry][] {
    return [...this.#kv.list<Entry>({ prefix: PREFIX })];
  }

  async #sealed({ id, data, close }: StoredSession): Promise<Omit<Entry, "due">> {
    // Losing the isolate's key must cost only the closing request, and not a session in use.
    const { lasting } = this.#seal;
    const session = { id, data: lasting ? undefined : data };
    if (!lasting && !close) return { session };
    return { session, sealed: await this.#seal.encrypt({ data, close }) };
  }

  async #unseal({ session, sealed }: Entry): Promise<StoredSession> {
    const rest = sealed ? await this.#seal.decrypt<Partial<StoredSession>>(sealed) : undefined;
    return { ...session!, ...rest };
  }

  async #close({ session, sealed }: Entry): Promise<void> {
    try {
      const whole = sealed ? await this.#seal.decrypt<StoredSession>(sealed) : session;
      if (!whole) throw new Error(`The secret ${STATE_KEY} was not set, or has changed.`);
      if (!whole.close) return;
      const { url, headers, binding } = whole.close;
      const through = binding
        ? (this.#env[binding] as { fetch: typeof fetch } | undefined)
        : globalThis;
      if (!through) throw new Error(`This Worker needs the binding ${binding} too.`);
      const signal = AbortSignal.timeout(10_000);
      const init = { method: "DELETE", headers, redirect: "manual", signal } as const;
      await (await through.fetch(url, init)).body?.cancel();
    } catch (error) {
      // The error of a fetch may quote its URL, which can be a secret.
      const detail = (error as Error).message.replaceAll(/https?:\S+/g, "its URL");
      console.error(JSON.stringify({ event: "session_not_closed", detail }));
    }
  }
}
