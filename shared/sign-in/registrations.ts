import type { SyncKvStorage } from "@cloudflare/workers-types";
import type { Store } from "./store.ts";

const KEY = "unused-clients";
const MAX_UNUSED = 1000;

/** Anyone can register a client, so only so many are kept that no person has allowed. */
export class Registrations {
  readonly #kv: SyncKvStorage;
  readonly #store: Store;

  constructor(kv: SyncKvStorage, store: Store) {
    this.#kv = kv;
    this.#store = store;
  }

  async add(clientId: string): Promise<void> {
    const unused = [...this.#unused(), clientId];
    this.#kv.put(KEY, unused.slice(-MAX_UNUSED));
    if (unused.length > MAX_UNUSED) await this.#store.delete(`client:${unused[0]}`);
  }

  keep(clientId: string): void {
    this.#kv.put(
      KEY,
      this.#unused().filter((id) => id !== clientId),
    );
  }

  #unused(): string[] {
    return this.#kv.get<string[]>(KEY) ?? [];
  }
}
