import type { Call, Caller, CallSource } from "../mask/types.ts";
import { CONVERSATION_HEADER } from "../policy/conversation.ts";
import type { RecordStore } from "../policy/conversation.ts";
import type { Carried } from "../policy/taint.ts";
import { MaskError } from "../util/errors.ts";

/** All that a run needs to act as the call that started it. */
export interface Start {
  args: unknown;
  caller: Caller;
  headers: Record<string, string>;
  meta: Record<string, unknown>;
  saved: Record<string, unknown>;
  /** The Worker's URL, for a link to its account page. */
  base?: string;
  /** Format 1 has `true`, which names no taint. */
  cleared?: Call["cleared"];
}

/** Whoever reads it takes on its labels. */
export interface Told extends Carried {
  at: number;
}

/** Each member has one writer, the run or its owner, so none is lost in a race. */
export interface Status {
  about?: { tool: string; version: string; at: number };
  progress?: Told & { message: string };
  question?: Told & { number: number; text: string };
  answer?: Told & { number: number; text?: string };
  cancel?: true;
  end?: Told & { cancelled: boolean };
}

export const KEEP_MS = 3 * 24 * 3_600_000;
// A Durable Object's value holds 2 MB.
const PART = 500_000;
const KEEPER: Caller = { id: "toolmask:run", scopes: [], claims: {}, host: false };

/** What a run and its owner share. It has an object of the conversation store to itself. */
export class RunRecord {
  readonly #store: RecordStore;

  constructor({ env, slots }: Pick<CallSource, "env" | "slots">, id: string) {
    const headers = new Headers({ [CONVERSATION_HEADER]: id });
    this.#store = slots.state!.open({ env, slots, caller: KEEPER, headers });
  }

  status(): Promise<Status> {
    return this.#store.load("status");
  }

  update(changes: Status): Promise<void> {
    return this.#save("status", changes);
  }

  /** From the key of each write that was begun to its operation's name. */
  writes(): Promise<Record<string, unknown>> {
    return this.#store.load("writes");
  }

  beginWrite(key: string, operation: string): Promise<void> {
    return this.#save("writes", { [key]: operation });
  }

  async put(name: "start" | "result", value: unknown): Promise<void> {
    const json = JSON.stringify(value);
    for (let at = 0; at < json.length; at += PART) {
      const more = at + PART < json.length;
      await this.#save(`${name} ${at}`, { text: json.slice(at, at + PART), more });
    }
  }

  async get<Value>(name: "start" | "result"): Promise<Value> {
    for (let json = ""; ;) {
      const { text, more } = await this.#store.load(`${name} ${json.length}`);
      if (typeof text !== "string")
        throw new MaskError("state", { detail: `The run's ${name} is gone.` });
      json += text;
      if (!more) return JSON.parse(json) as Value;
    }
  }

  #save(section: string, values: object): Promise<void> {
    const changes = Object.entries(values).map(([name, value]) => ({ name, value }));
    return this.#store.save(section, changes);
  }
}
