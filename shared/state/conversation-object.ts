import type { DurableObjectState } from "@cloudflare/workers-types";
import type { Env } from "../mask/call.ts";
import { Sessions } from "./sessions.ts";

const FORMAT = 1;

/** One conversation's state. Export it from one Worker, and bind it in each that keeps state. */
export class ConversationObject {
  readonly #state: DurableObjectState;
  readonly #sessions: Sessions;

  constructor(state: DurableObjectState, env: Env) {
    this.#state = state;
    this.#sessions = new Sessions(state.storage.kv, env);
  }

  async fetch(request: Request): Promise<Response> {
    const { method, args } = (await request.json()) as {
      method: "acquire" | "publish";
      args: never[];
    };
    const { kv } = this.#state.storage;
    const format = kv.get<number>("format");
    if (format === undefined) kv.put("format", FORMAT);
    else if (format > FORMAT)
      return new Response(`Its format ${format} is of a later toolmask.`, { status: 500 });
    const answer: unknown = await Reflect.apply(this.#sessions[method], this.#sessions, args);
    await this.#schedule();
    return Response.json(answer ?? null);
  }

  async alarm(): Promise<void> {
    await this.#sessions.closeIdle();
    await this.#schedule();
  }

  async #schedule(): Promise<void> {
    const { storage } = this.#state;
    const due = this.#sessions.nextDue();
    if (due === Infinity) return storage.deleteAll();
    // An early alarm only sets the next one, which saves a write on most calls.
    const current = await storage.getAlarm();
    if (current === null || current > due) await storage.setAlarm(due);
  }
}
