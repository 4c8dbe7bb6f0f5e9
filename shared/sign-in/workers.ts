import type { SyncKvStorage } from "@cloudflare/workers-types";
import type { WorkerDescription } from "./questions.ts";
import type { Store } from "./store.ts";

const PREFIX = "worker:";
const MAX_WORKERS = 200;
const DAY_MS = 86_400_000;

export interface KnownWorker extends WorkerDescription {
  /** The OAuth client that its account page signs in as. */
  pageClient?: string;
  /** The day on which it last asked anything. */
  day: number;
}

export const workbenchUrl = ({ base }: WorkerDescription): string => `${base}/registry/`;

/** The Workers that tokens can be for. Each makes itself known through its binding. */
export class Workers {
  readonly #kv: SyncKvStorage;
  readonly #store: Store;
  readonly #known: Map<string, KnownWorker>;

  constructor(kv: SyncKvStorage, store: Store) {
    this.#kv = kv;
    this.#store = store;
    const stored = kv.list<KnownWorker>({ prefix: PREFIX });
    this.#known = new Map(Array.from(stored, ([, worker]) => [worker.resource, worker]));
  }

  all(): KnownWorker[] {
    return [...this.#known.values()];
  }

  find(resource: unknown): KnownWorker | undefined {
    return this.#known.get(resource as string);
  }

  note(changes: WorkerDescription & { pageClient?: string }): KnownWorker {
    const before = this.find(changes.resource);
    const worker = { ...before, ...changes, day: Math.floor(Date.now() / DAY_MS) };
    if (JSON.stringify(worker) === JSON.stringify(before)) return worker;
    if (!before && this.#known.size >= MAX_WORKERS) {
      const { resource, pageClient } = this.all().sort((a, b) => a.day - b.day)[0]!;
      this.#known.delete(resource);
      this.#kv.delete(PREFIX + resource);
      if (pageClient) void this.#store.delete(`client:${pageClient}`);
    }
    this.#known.set(worker.resource, worker);
    this.#kv.put(PREFIX + worker.resource, worker);
    return worker;
  }
}
