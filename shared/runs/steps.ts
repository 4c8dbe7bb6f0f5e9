import { parse, stringify } from "devalue";
import type { Call, Operation } from "../mask/types.ts";
import { spellOut } from "../policy/confirm.ts";
import { merged } from "../policy/taint-rules.ts";
import { carried, carry, wasWarnedOf } from "../policy/taint.ts";
import { MaskError, toMaskError } from "../util/errors.ts";
import type { ErrorFacts, ErrorKind } from "../util/errors.ts";
import { excerpt } from "../util/redact.ts";
import { sha256 } from "../util/sha256.ts";
import { ask, wait } from "./operations.ts";
import type { RunRecord } from "./record.ts";

/** The part of Cloudflare's `WorkflowStep` that is used here. */
export interface Engine {
  do<Value>(name: string, config: object, work: () => Promise<Value>): Promise<Value>;
  sleep(name: string, ms: number): Promise<void>;
  waitForEvent(name: string, options: { type: string; timeout: number }): Promise<unknown>;
}

interface Memo extends Pick<Call, "notices" | "seen" | "origins" | "taint" | "connecting"> {
  /** No approval covers the steps after it. */
  uncleared?: boolean;
  value?: unknown;
  error?: [ErrorKind, ErrorFacts, string];
}

// Failures are results, so only a step that was cut off is tried again.
const CONFIG = { retries: { limit: 3, delay: 1000 }, timeout: "30 minutes" };
// A step's result may have 1 MiB, unless it is a stream.
const MAX_INLINE = 250_000;
const MIN_EVENT_WAIT_MS = 1000;
const ANSWER_MS = 3_600_000;
const MAX_QUESTION = 4000;

/** One pass over a run. The steps that an earlier pass finished give what they gave then. */
export class Steps {
  cancelled = false;
  /** The engine's own failure, such as a pause, which `run` must not turn into a result. */
  interruption?: unknown;
  readonly #engine: Engine;
  readonly #record: RunRecord;
  readonly #call: Call;
  readonly #counts = new Map<string, number>();
  readonly #reached = new Set<string>();
  /** The owner sees one question at a time. */
  #asked: Promise<unknown> = Promise.resolve();

  constructor(engine: Engine, record: RunRecord, call: Call) {
    this.#engine = engine;
    this.#record = record;
    this.#call = call;
  }

  async operation(
    operation: Operation,
    input: unknown,
    work: () => Promise<unknown>,
  ): Promise<unknown> {
    if (operation === wait) return this.#wait(input as number);
    if (operation === ask)
      return (this.#asked = this.#asked.catch(() => {}).then(() => this.#ask(input as string)));
    const writes = operation.effect === "write" ? 1 : 0;
    let counted = false;
    const count = (written: number): void => {
      if (counted) return;
      this.#call.operations += 1;
      this.#call.writes += written;
    };
    return this.once(operation.name, input, async (key) => {
      if (!operation.cleansUp) await this.#stopIfCancelled();
      if (writes) await this.#beginWrite(key, operation);
      counted = true;
      return work();
    }).then(
      (value) => (count(writes), value),
      (error: unknown) => {
        count(toMaskError(error).facts.uncertain ? writes : 0);
        throw error;
      },
    );
  }

  /** A step is known by its input and not by its turn, since parallel ones replay in any order. */
  async once<Value>(
    name: string,
    input: unknown,
    work: (key: string) => Promise<Value>,
  ): Promise<Value> {
    const call = this.#call;
    const same = JSON.stringify([name, input], spellOut);
    const turn = this.#next(same);
    const key = `${name.slice(0, 100)} ${(await sha256(same)).slice(0, 32)} ${turn}`;
    this.#reached.add(key);
    let memo: Memo;
    try {
      const stored = await this.#engine.do(key, CONFIG, () => memoise(call, () => work(key)));
      memo = parse(await new Response(stored).text()) as Memo;
    } catch (error) {
      throw (this.interruption = error);
    }
    call.notices.push(...memo.notices.filter((notice) => !call.notices.includes(notice)));
    Object.assign(call, merged(call, memo));
    call.taint ??= memo.taint;
    call.connecting ??= memo.connecting;
    if (memo.uncleared) call.cleared = undefined;
    if (memo.error?.[0] === "cancelled") this.cancelled = true;
    if (memo.error) throw new MaskError(...memo.error);
    return memo.value as Value;
  }

  #next(name: string): number {
    const turn = (this.#counts.get(name) ?? 0) + 1;
    this.#counts.set(name, turn);
    return turn;
  }

  async #stopIfCancelled(): Promise<void> {
    if ((await this.#record.status()).cancel) throw new MaskError("cancelled");
  }

  /** A write happens at most once, even if it was cut off or `run` now asks for it in other words. */
  async #beginWrite(key: string, { name, idempotent }: Operation): Promise<void> {
    const begun = await this.#record.writes();
    const strayed = Object.keys(begun).some(
      (one) => begun[one] === name && !this.#reached.has(one),
    );
    if (!strayed && (idempotent || !begun[key])) return this.#record.beginWrite(key, name);
    const detail = strayed
      ? `After a restart, ${name} got other input. \`run\` must take time and chance from operations.`
      : `A restart cut ${name} off.`;
    throw new MaskError("unreachable", { detail, uncertain: true }, "The run was interrupted.");
  }

  async #wait(ms: number): Promise<void> {
    if (!(ms >= 0)) throw new TypeError("`wait` takes a number of milliseconds.");
    const name = `wait ${this.#next("wait")}`;
    if (ms < MIN_EVENT_WAIT_MS) return this.#engine.sleep(name, ms);
    if (!(await this.#event(name, "cancel", ms))) return;
    this.cancelled = true;
    throw new MaskError("cancelled");
  }

  async #ask(question: string): Promise<string | undefined> {
    const number = this.#next("ask");
    await this.once("ask", number, async () => {
      const text = excerpt(question, this.#call.secrets, MAX_QUESTION).toWellFormed();
      const taint = carried(this.#call);
      await this.#record.update({ question: { number, text, ...taint, at: Date.now() } });
      await this.#stopIfCancelled();
    });
    await this.#event(`answer ${number}`, `answer-${number}`, ANSWER_MS);
    return this.once("answer", number, async () => {
      await this.#record.update({ question: undefined });
      const { cancel, answer } = await this.#record.status();
      if (cancel) throw new MaskError("cancelled");
      if (answer?.number !== number) return undefined;
      if (answer.text && !wasWarnedOf(answer, this.#call)) this.#call.cleared = undefined;
      await carry(answer, this.#call);
      return answer.text;
    });
  }

  #event(name: string, type: string, timeout: number): Promise<boolean> {
    return this.#engine.waitForEvent(name, { type, timeout }).then(
      () => true,
      () => false,
    );
  }
}

async function memoise(call: Call, work: () => Promise<unknown>): Promise<string | ReadableStream> {
  const pack = (outcome: Partial<Memo>): string =>
    stringify({
      ...outcome,
      ...merged(call),
      notices: call.notices,
      taint: call.taint,
      connecting: call.connecting,
      uncleared: !call.cleared,
    });
  const text = await work()
    .then((value) => pack({ value }))
    .catch((thrown: unknown) => {
      const { kind, facts, message } = toMaskError(thrown);
      return pack({ error: [kind, facts, message] });
    });
  return text.length > MAX_INLINE ? new Blob([text]).stream() : text;
}
