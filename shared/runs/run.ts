import type { Workflow } from "@cloudflare/workers-types";
import { baseOf } from "../account/base.ts";
import { hasScopes } from "../mask/admit.ts";
import type { ToolResult } from "../mask/result.ts";
import { readSetting } from "../mask/setting.ts";
import type { Setting } from "../mask/setting.ts";
import type { Call, Mask } from "../mask/types.ts";
import { identityOf } from "../policy/identity.ts";
import type { Taint } from "../policy/taint-rules.ts";
import { carried, carry, taintSoFar } from "../policy/taint.ts";
import { CHAT_HEADERS, CHAT_META_KEYS } from "../state/chat.ts";
import { MaskError } from "../util/errors.ts";
import { sha256 } from "../util/sha256.ts";
import { KEEP_MS, RunRecord } from "./record.ts";
import type { Start, Status } from "./record.ts";

export interface Runs {
  workflow: Setting<Workflow>;
  masks: readonly Mask[];
  waitMs: number;
}

/** A run as its owner sees it. */
export interface View {
  state: "working" | "completed" | "cancelled" | "failed";
  createdAt: number;
  updatedAt: number;
  message?: string;
  question?: Status["question"];
  result?: ToolResult;
}

export const LOST =
  "The run stopped before its end. It may have made changes, so check before you repeat it.";

/** One run, in the hands of its owner. */
export class Run {
  readonly handle: string;
  readonly #id: string;
  readonly #call: Call;
  readonly #record: RunRecord;
  readonly #workflow: Workflow;

  private constructor(runs: Runs, call: Call, handle: string, id: string) {
    this.handle = handle;
    this.#id = id;
    this.#call = call;
    this.#record = new RunRecord(call, id);
    this.#workflow = readSetting(runs.workflow, call.env);
  }

  /** The owner is part of the address, so to anyone else a handle leads nowhere. */
  static async #at(runs: Runs, call: Call, handle: string): Promise<Run> {
    const { id, anonymous = false } = call.caller;
    const address = await sha256(JSON.stringify([id, anonymous, identityOf(call), handle]));
    return new Run(runs, call, handle, address);
  }

  static async start(runs: Runs, call: Call, mask: Mask, args: unknown): Promise<Run> {
    // A call with no conversation is refused now, and not at its first labelled operation.
    if (mask.labels.length > 0 && call.slots.taint!.mode !== "observe") await taintSoFar(call);
    const run = await Run.#at(runs, call, crypto.randomUUID());
    await run.#record.put("start", startOf(call, args));
    await run.#record.update({ about: { tool: mask.name, version: mask.version, at: Date.now() } });
    await run.#workflow.create({ id: run.#id });
    return run;
  }

  static async find(runs: Runs, call: Call, handle: string): Promise<Run | undefined> {
    const run = await Run.#at(runs, call, handle);
    const { about } = await run.#record.status();
    if (!about || Date.now() > about.at + KEEP_MS) return undefined;
    const mask = runs.masks.find(({ name }) => name === about.tool);
    if (!mask || !hasScopes(mask, call.caller)) return undefined;
    // The local engine does not take its instances up again after a restart, until an event comes.
    if (call.env.TOOLMASK_LOCAL === true) await run.#send("wake").catch(() => {});
    return run;
  }

  async view(): Promise<View> {
    // Read first, since a run records its end before its instance stops.
    const instance = await this.#workflow
      .get(this.#id)
      .then((found) => found.status())
      .catch(() => undefined);
    const { about, progress, question, answer, end } = await this.#record.status();
    const open = question?.number === answer?.number ? undefined : question;
    const latest = end ?? open ?? progress;
    if (latest) await carry(latest, this.#call);
    const times = { createdAt: about!.at, updatedAt: (latest ?? about!).at };
    if (end) {
      const result = await this.#record.get<ToolResult>("result");
      return { ...times, state: end.cancelled ? "cancelled" : "completed", result };
    }
    if (instance?.status === "errored" || instance?.status === "terminated")
      return { ...times, state: "failed" };
    return { ...times, state: "working", message: progress?.message, question: open };
  }

  /** False when it has no such question. No `text` declines it. */
  async answer(text: string | undefined, to?: number): Promise<boolean> {
    const { question, answer } = await this.#record.status();
    const number = question?.number;
    if (number === undefined || number === answer?.number || number !== (to ?? number))
      return false;
    // The answer may tell what this conversation has read, and the run may send it out.
    const taint = carried(await this.#taint());
    await this.#record.update({ answer: { number, text, ...taint, at: Date.now() } });
    await this.#send(`answer-${number}`);
    return true;
  }

  async cancel(): Promise<void> {
    await this.#record.update({ cancel: true });
    const { question, end } = await this.#record.status();
    if (end) return;
    // An instance that has just stopped takes no event, and needs none.
    for (const type of question ? ["cancel", `answer-${question.number}`] : ["cancel"])
      await this.#send(type).catch(() => {});
  }

  async #taint(): Promise<Partial<Taint>> {
    try {
      return await taintSoFar(this.#call);
    } catch (error) {
      // With no conversation id, no labelled tool can have been called.
      if (error instanceof MaskError && error.kind === "system") return {};
      throw error;
    }
  }

  async #send(type: string): Promise<void> {
    await (await this.#workflow.get(this.#id)).sendEvent({ type, payload: {} });
  }
}

/** Only the headers that were read as system arguments, so never the caller's key or token. */
function startOf(call: Call, args: unknown): Start {
  const names = [
    ...CHAT_HEADERS,
    "traceparent",
    ...[...call.system.keys()].map((arg) => arg.header),
  ];
  const headers = names.flatMap((name) => {
    const value = name && call.headers.get(name);
    return value ? [[name, value] as const] : [];
  });
  return {
    args,
    caller: call.caller,
    headers: Object.fromEntries(headers),
    meta: Object.fromEntries(CHAT_META_KEYS.map((key) => [key, call.meta?.[key]])),
    saved: Object.fromEntries(call.saved ?? []),
    cleared: call.cleared,
    base: call.received && baseOf(call.received.request),
  };
}
