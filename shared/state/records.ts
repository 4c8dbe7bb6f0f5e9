import type { SyncKvStorage } from "@cloudflare/workers-types";
import { sign, verify } from "hono/jwt";
import type { Label } from "../mask/types.ts";
import type { RecordStore } from "../policy/conversation.ts";
import { brokenRules, merged, withEntry } from "../policy/taint-rules.ts";
import type { Entry, Seen, Taint, TaintRule } from "../policy/taint-rules.ts";

type Values = Record<string, { value: unknown; until?: number }>;

/** What a thread takes over from the conversation that it was a part of in format 1. */
export interface Inheritance {
  seen?: Seen;
  /** That conversation's address, which only a Worker reads. */
  parent: unknown;
}

function live(values: Values): [name: string, value: unknown][] {
  return Object.entries(values)
    .filter(([, { until = Infinity }]) => until > Date.now())
    .map(([name, { value }]) => [name, value]);
}

/** A conversation's taint, saved values and approvals. */
export class Records implements RecordStore {
  readonly #kv: SyncKvStorage;

  constructor(kv: SyncKvStorage) {
    this.#kv = kv;
  }

  async enter(entry: Entry, rules: readonly TaintRule[]): Promise<Taint> {
    const taint = this.#taint();
    const after = withEntry(taint, entry);
    if (after !== taint && brokenRules({ rules }, taint, entry).length === 0)
      this.#kv.put("record:taint", after);
    return taint;
  }

  /** `enter` as a Worker of format 1 asks for it, since this object is deployed before the Workers. */
  async mark(labels: readonly Label[], tool: string, rules: readonly TaintRule[]): Promise<Seen> {
    const taint = this.#taint();
    if (labels.length > 0 && brokenRules({ rules }, taint, { labels }).length === 0) {
      const old = merged({ seen: this.#kv.get<Seen>("record:seen") });
      const after = withEntry(old, { labels, tool });
      if (after !== old) this.#kv.put("record:seen", after.seen);
      this.#kv.delete("record:disowned");
    }
    return taint.seen;
  }

  bequeath(): Omit<Inheritance, "parent"> {
    return this.#kv.get("record:disowned") ? {} : { seen: this.#kv.get<Seen>("record:seen") };
  }

  /** New threads start clean from now on. The conversation itself stays as closed as it was. */
  disown(): void {
    if (this.#kv.get("record:seen")) this.#kv.put("record:disowned", true);
  }

  inherit({ seen, parent }: Inheritance): void {
    if (!seen) return;
    this.#kv.put("record:taint", { ...merged({ seen }), inherited: true });
    this.#kv.put("record:parent", parent);
  }

  parent(): unknown {
    return this.#kv.get("record:parent");
  }

  async load(identity: string, keepMs = Infinity): Promise<Record<string, unknown>> {
    const values = this.#kv.get<Values>(`record:saved:${identity}`) ?? {};
    const latest = Date.now() + keepMs;
    const late = Object.values(values).filter(({ until = Infinity }) => until > latest);
    for (const value of late) value.until = latest;
    if (late.length > 0) this.#kv.put(`record:saved:${identity}`, values);
    return Object.fromEntries(live(values));
  }

  async save(identity: string, changes: Parameters<RecordStore["save"]>[1]): Promise<void> {
    const values = this.#kv.get<Values>(`record:saved:${identity}`) ?? {};
    for (const [name, { until = Infinity }] of Object.entries(values))
      if (until <= Date.now()) delete values[name];
    for (const { name, value, keepMs } of changes) {
      if (value === undefined) delete values[name];
      else values[name] = { value, until: keepMs === undefined ? undefined : Date.now() + keepMs };
    }
    this.#kv.put(`record:saved:${identity}`, values);
  }

  offer(digest: string, keepMs: number): Promise<string> {
    return sign(
      { digest, id: crypto.randomUUID(), exp: Math.ceil((Date.now() + keepMs) / 1000) },
      this.#key(),
      "HS256",
    );
  }

  async redeem(digest: string, token: string): Promise<boolean> {
    const claims = await verify(token, this.#key(), "HS256").catch(() => undefined);
    const used = `record:used:${String(claims?.id)}`;
    if (claims?.digest !== digest || this.#kv.get(used)) return false;
    this.#kv.put(used, true);
    return true;
  }

  /** For operators, so it names saved values and does not show them. */
  summary(): { seen: Seen; origins: { tool: string; audience?: string }[]; saved: string[] } {
    const saved = [...this.#kv.list<Values>({ prefix: "record:saved:" })].flatMap(([, values]) =>
      live(values).map(([name]) => name),
    );
    const { seen, origins } = this.#taint();
    const named = origins.map(({ tool, audience }) => ({ tool, audience: audience?.name }));
    return { seen, origins: named, saved: [...new Set(saved)] };
  }

  /** A caller's conversation may never go idle, and each of its chats leaves values behind. */
  dropExpired(): void {
    const all = Array.from(this.#kv.list<Values>({ prefix: "record:saved:" }));
    for (const [key, values] of all) if (live(values).length === 0) this.#kv.delete(key);
  }

  clear(): void {
    const keys = Array.from(this.#kv.list({ prefix: "record:" }), ([key]) => key);
    for (const key of keys) this.#kv.delete(key);
  }

  /** `record:seen` is the taint of format 1, which knows no audiences. */
  #taint(): Taint {
    const taint = this.#kv.get<Taint>("record:taint");
    return { ...taint, ...merged({ seen: this.#kv.get<Seen>("record:seen") }, taint ?? {}) };
  }

  /** Each conversation signs with a key of its own, so there is no secret to configure. */
  #key(): string {
    if (!this.#kv.get("record:key"))
      this.#kv.put("record:key", crypto.randomUUID() + crypto.randomUUID());
    return this.#kv.get<string>("record:key")!;
  }
}
