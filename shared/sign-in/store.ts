import type { SyncKvStorage } from "@cloudflare/workers-types";
import { boundedCache } from "../util/bounded-cache.ts";

const PREFIX = "oauth:";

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
