import type { SyncKvStorage } from "@cloudflare/workers-types";
import type { Env } from "../mask/setting.ts";
import { Seal } from "./seal.ts";

interface Entry {
  revision: string;
  sealed: string;
  until: number;
  /** When it is next dropped, or else encrypted anew. */
  due: number;
  /** When the turn to replace it ends. It is stored, since its holder outlasts a restart here. */
  turn?: number;
}

export interface Stored<Value> {
  /** Tells it from every other value that its key has had. */
  revision: string;
  value: Value;
}

/** "changed": another has replaced the value. "failed": another had the turn and gave up. */
export type Turn = "yours" | "changed" | "failed";

const PREFIX = "sealed:";
const RESEAL_MS = 24 * 3_600_000;

/** Encrypted values that outlast conversations. Of calls that would replace one, only one may try. */
export class SealedValues {
  readonly #kv: SyncKvStorage;
  readonly #seal: Seal;
  readonly #turns = new Map<string, { over: Promise<void>; end(): void }>();

  constructor(kv: SyncKvStorage, env: Env) {
    this.#kv = kv;
    this.#seal = new Seal(env);
  }

  /** What no key opens is left as it is, since that key may come back. */
  async readSealed(key: string): Promise<Stored<unknown> | null> {
    const entry = this.#entry(key);
    const value = entry && (await this.#seal.decrypt(entry.sealed));
    return value === undefined ? null : { revision: entry!.revision, value };
  }

  /** With `replaced`, only over that revision. */
  async writeSealed(
    key: string,
    { revision, value }: Stored<unknown>,
    keepMs: number,
    replaced?: string,
  ): Promise<"written" | "changed" | "no_key"> {
    if (!this.#seal.lasting) return "no_key";
    // First, so that nothing can come between the check and the write.
    const sealed = await this.#seal.encrypt(value);
    if (replaced && ![replaced, revision].includes(this.#entry(key)?.revision ?? ""))
      return "changed";
    const now = Date.now();
    const due = now + Math.min(keepMs, RESEAL_MS);
    this.#kv.put(PREFIX + key, { revision, sealed, until: now + keepMs, due });
    this.endTurn(key);
    return "written";
  }

  /** With `revision`, only that one. */
  dropSealed(key: string, revision?: string): boolean {
    if (revision && this.#entry(key)?.revision !== revision) return false;
    this.#kv.delete(PREFIX + key);
    this.endTurn(key);
    return true;
  }

  async takeTurn(key: string, revision: string, turnMs: number): Promise<Turn> {
    const entry = this.#entry(key);
    if (entry?.revision !== revision) return "changed";
    const left = (entry.turn ?? 0) - Date.now();
    if (left > 0) {
      await (this.#turns.get(key)?.over ?? this.#endOfTurn(key, left));
      return this.#entry(key)?.revision === revision ? "failed" : "changed";
    }
    this.#turns.get(key)?.end();
    this.#kv.put(PREFIX + key, { ...entry, turn: Date.now() + turnMs });
    return "yours";
  }

  #endOfTurn(key: string, leftMs: number): Promise<void> {
    const { promise: over, resolve } = Promise.withResolvers<void>();
    const end = (): void => {
      clearTimeout(timer);
      this.#turns.delete(key);
      resolve();
    };
    const timer = setTimeout(end, leftMs);
    this.#turns.set(key, { over, end });
    return over;
  }

  endTurn(key: string): void {
    const entry = this.#entry(key);
    if (entry?.turn) this.#kv.put(PREFIX + key, { ...entry, turn: undefined });
    this.#turns.get(key)?.end();
  }

  nextDue(): number {
    return Math.min(...this.#entries().map(([, { due }]) => due));
  }

  /** Moves each value to the newest key, so that an old one can go though nobody has called. */
  async reseal(now: number): Promise<void> {
    for (const [name, entry] of this.#entries()) {
      if (entry.due > now) continue;
      const value = await this.#seal.decrypt(entry.sealed);
      const sealed = value === undefined ? entry.sealed : await this.#seal.encrypt(value);
      const current = this.#kv.get<Entry>(name);
      if (current?.revision !== entry.revision) continue;
      if (entry.until <= now) this.#kv.delete(name);
      else this.#kv.put(name, { ...current, sealed, due: Math.min(entry.until, now + RESEAL_MS) });
    }
  }

  #entry(key: string): Entry | undefined {
    const entry = this.#kv.get<Entry>(PREFIX + key);
    return entry && entry.until > Date.now() ? entry : undefined;
  }

  #entries(): [string, Entry][] {
    return [...this.#kv.list<Entry>({ prefix: PREFIX })];
  }
}
