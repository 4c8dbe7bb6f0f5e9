import type { DurableObjectState } from "@cloudflare/workers-types";
import type { Env } from "../mask/setting.ts";
import type { Conversation } from "../policy/conversation.ts";
import { Approvals } from "./approval/approvals.ts";
import { Replies } from "./approval/replies.ts";
import { Records } from "./records.ts";
import type { Inheritance } from "./records.ts";
import { Rests } from "./rests.ts";
import { SealedValues } from "./sealed-values.ts";
import { Sessions } from "./sessions.ts";

const FORMAT = 2;

export interface Question {
  method:
    | keyof Conversation
    | keyof Approvals
    | keyof Replies
    | keyof SealedValues
    | "recallAll"
    | "show"
    | "reset"
    | "bequeath"
    | "disown";
  args: unknown[];
  /** How long the conversation lasts from now, if nothing more happens. */
  idleMs: number;
  /** For a thread. With "wanted", an object that is new answers 409 and does nothing. */
  inheritance?: Inheritance | "wanted";
}

function apply(store: object, method: string, args: unknown[]): unknown {
  return Reflect.apply(Reflect.get(store, method) as () => unknown, store, args);
}

/** One conversation's state. Export it from one Worker, and bind it in each that keeps state. */
export class ConversationObject {
  readonly #storage: DurableObjectState["storage"];
  readonly #sessions: Sessions;
  readonly #records: Records;
  readonly #rests: Rests;
  readonly #approvals: Approvals;
  readonly #replies: Replies;
  readonly #sealed: SealedValues;

  constructor({ storage }: DurableObjectState, env: Env) {
    this.#storage = storage;
    this.#sessions = new Sessions(storage.kv, env);
    this.#records = new Records(storage.kv);
    this.#rests = new Rests(storage.kv);
    this.#approvals = new Approvals(storage.kv);
    this.#replies = new Replies(storage.kv);
    this.#sealed = new SealedValues(storage.kv, env);
  }

  async fetch(request: Request): Promise<Response> {
    const question = (await request.json()) as Question;
    const format = this.#storage.kv.get<number>("format");
    if (format && format > FORMAT)
      return new Response(`Its format ${format} is of a later toolmask.`, { status: 500 });
    if (!format && question.inheritance) {
      if (question.inheritance === "wanted") return new Response(null, { status: 409 });
      this.#records.inherit(question.inheritance);
      this.#renew(question.idleMs);
      await this.#schedule();
    }
    return Response.json((await this.#answer(question)) ?? null);
  }

  async alarm(): Promise<void> {
    const now = Date.now();
    if (this.#expiry() <= now) this.#forget();
    this.#rests.dropExpired(now);
    this.#approvals.dropExpired(now);
    await this.#sessions.closeIdle(now);
    await this.#sealed.reseal(now);
    await this.#schedule();
  }

  async #answer({ method, args, idleMs }: Question): Promise<unknown> {
    if (method === "show") {
      const expiry = this.#expiry();
      const expires = expiry === Infinity ? null : new Date(expiry).toISOString();
      return { ...this.#records.summary(), sessions: this.#sessions.count(), expires };
    }
    if (method === "bequeath" || method === "disown") return this.#records[method]();
    if (method === "reset") {
      const parent = this.#records.parent();
      this.#forget();
      await this.#sessions.closeIdle(Infinity);
      return parent;
    }
    if (method in this.#sealed) {
      // These have lifetimes of their own, and a read must leave nothing behind.
      const answer = await apply(this.#sealed, method, args);
      if (method !== "writeSealed") return answer;
      this.#storage.kv.put("format", FORMAT);
      await this.#schedule();
      return answer;
    }
    const renewed = this.#renew(idleMs);
    if (renewed) this.#records.dropExpired();
    const stores = [this.#rests, this.#records, this.#approvals, this.#replies];
    const store = stores.find((one) => method in one) ?? this.#sessions;
    const answer = await apply(store, method, args);
    if (renewed || ["publish", "keep", "openApproval"].includes(method)) await this.#schedule();
    return answer;
  }

  /** Renews with a twentieth to spare, so that most calls write nothing. */
  #renew(idleMs: number): boolean {
    const { kv } = this.#storage;
    if (kv.get("format") !== FORMAT) kv.put("format", FORMAT);
    if ((kv.get<number>("expiry") ?? 0) >= Date.now() + idleMs) return false;
    kv.put("expiry", Date.now() + idleMs * 1.05);
    return true;
  }

  #expiry(): number {
    return this.#storage.kv.get<number>("expiry") ?? Infinity;
  }

  #forget(): void {
    this.#records.clear();
    this.#rests.dropExpired(Infinity);
    this.#storage.kv.delete("expiry");
  }

  #schedule(): Promise<void> {
    const due = Math.min(
      this.#expiry(),
      this.#sessions.nextDue(),
      this.#rests.nextDue(),
      this.#approvals.nextDue(),
      this.#sealed.nextDue(),
    );
    return due === Infinity ? this.#storage.deleteAll() : this.#storage.setAlarm(due);
  }
}
