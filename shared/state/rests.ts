import type { SyncKvStorage } from "@cloudflare/workers-types";
import type { RestStore } from "../policy/conversation.ts";

const MAX_RESTS = 20;
// A Durable Object's value holds 2 MB.
const PIECE = 500_000;

interface Entry {
  key: string;
  until: number;
  pieces: number;
}

const pieceKeys = ({ key, pieces }: Entry): string[] =>
  Array.from({ length: pieces }, (_, at) => `rest:${at}:${key}`);

/** The rest of a conversation's latest cut results. */
export class Rests implements RestStore {
  readonly #kv: SyncKvStorage;

  constructor(kv: SyncKvStorage) {
    this.#kv = kv;
  }

  async keep(key: string, text: string, keepMs: number): Promise<void> {
    const entry = { key, until: Date.now() + keepMs, pieces: Math.ceil(text.length / PIECE) };
    const others = this.#entries().filter((one) => one.key !== key);
    this.#retain([...others, entry].slice(-MAX_RESTS));
    pieceKeys(entry).forEach((name, at) =>
      this.#kv.put(name, text.slice(at * PIECE, (at + 1) * PIECE)),
    );
  }

  async recall(key: string): Promise<string | null> {
    const entry = this.#entries().find((one) => one.key === key && one.until > Date.now());
    return entry
      ? pieceKeys(entry)
          .map((name) => this.#kv.get<string>(name))
          .join("")
      : null;
  }

  /** The oldest first. */
  async recallAll(): Promise<string[]> {
    const texts = await Promise.all(this.#entries().map(({ key }) => this.recall(key)));
    return texts.filter((text) => text !== null);
  }

  dropExpired(now: number): void {
    if (this.nextDue() <= now) this.#retain(this.#entries().filter(({ until }) => until > now));
  }

  nextDue(): number {
    return Math.min(...this.#entries().map(({ until }) => until));
  }

  #entries(): Entry[] {
    return this.#kv.get<Entry[]>("rest:index") ?? [];
  }

  #retain(entries: Entry[]): void {
    const wanted = new Set(entries.flatMap(pieceKeys));
    for (const name of this.#entries().flatMap(pieceKeys))
      if (!wanted.has(name)) this.#kv.delete(name);
    if (entries.length > 0) this.#kv.put("rest:index", entries);
    else this.#kv.delete("rest:index");
  }
}
