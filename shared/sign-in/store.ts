import type { SyncKvStorage } from "@cloudflare/workers-types";
import { boundedCache } from "../util/bounded-cache.ts";

const PREFIX = "oauth:";
/** The records that anyone can have the library write: consent pages, and a client's used proofs. */
const ANYONES = /^(transaction|client-assertion-jti):/;
const MAX_OF_A_KIND = 5000;

interface Entry {
  value: string;
  metadata?: unknown;
  /** In epoch milliseconds. */
  until: number;
}

/**
 * As much of a KV namespace as the OAuth library uses, over a Durable Object's storage. KV itself
 * may serve a deleted value for a minute or more, so no time could be promised for a revocation.
 */
export class Store {
  readonly #kv: SyncKvStorage;
  // A refresh that is under way writes its grant back, which must not undo a revocation.
  readonly #revoked = boundedCache<true>();
  readonly #latest = new Map<string, Set<string>>();

  constructor(kv: SyncKvStorage) {
    this.#kv = kv;
  }

  async get(key: string, options?: { type: "json" }): Promise<unknown> {
    const entry = this.#kv.get<Entry>(PREFIX + key);
    if (!entry || entry.until <= Date.now()) return null;
    return options ? JSON.parse(entry.value) : entry.value;
  }

  async put(
    key: string,
    value: string,
    options: { expiration?: number; expirationTtl?: number; metadata?: unknown } = {},
  ): Promise<void> {
    if (this.#revoked.get(key)) return;
    const { expiration = Infinity, expirationTtl, metadata } = options;
    const until = expirationTtl ? Date.now() + expirationTtl * 1000 : expiration * 1000;
    this.#kv.put<Entry>(PREFIX + key, { value, metadata, until });
    const kind = ANYONES.exec(key)?.[0];
    if (kind) this.#keepLatest(PREFIX + kind, PREFIX + key);
  }

  #keepLatest(prefix: string, added: string): void {
    const keys =
      this.#latest.get(prefix) ??
      new Set(Array.from(this.#kv.list({ prefix }), ([key]) => key).filter((key) => key !== added));
    this.#latest.set(prefix, keys.add(added));
    for (const oldest of keys) {
      if (keys.size <= MAX_OF_A_KIND) break;
      keys.delete(oldest);
      this.#kv.delete(oldest);
    }
  }

  async delete(key: string): Promise<void> {
    if (key.startsWith("grant:")) this.#revoked.set(key, true);
    this.#kv.delete(PREFIX + key);
  }

  async list({ prefix }: { prefix: string }): Promise<object> {
    const keys = Array.from(this.#kv.list<Entry>({ prefix: PREFIX + prefix }))
      .filter(([, { until }]) => until > Date.now())
      .map(([name, { metadata }]) => ({ name: name.slice(PREFIX.length), metadata }));
    return { keys, list_complete: true };
  }

  dropExpired(): void {
    const expired: string[] = [];
    for (const [key, { until }] of this.#kv.list<Entry>({ prefix: PREFIX }))
      if (until <= Date.now()) expired.push(key);
    for (const key of expired) this.#kv.delete(key);
  }
}
