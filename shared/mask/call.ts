import type { Conversation } from "./conversation.ts";
import type { Operation, SystemArg } from "./operation.ts";
import type { Slots } from "./slots.ts";
import type { Seen } from "./taint.ts";

export type Env = Readonly<Record<string, unknown>>;

/** Who is calling, as verified by the server. */
export interface Caller {
  readonly id: string;
  readonly scopes: readonly string[];
  readonly claims: Readonly<Record<string, unknown>>;
  /** May name the tenant or user in headers. */
  readonly host: boolean;
  /** Stands for everyone who came without a key. */
  readonly anonymous?: boolean;
  /** Can get further scopes by signing in, so it is shown the tools that need them. */
  readonly stepsUp?: boolean;
}

export interface Progress {
  progress: number;
  total?: number;
  message?: string;
}

/** Where a call comes from. */
export interface CallSource {
  readonly env: Env;
  readonly caller: Caller;
  readonly headers: Pick<Headers, "get">;
  /** The request's `_meta`. */
  meta?: Readonly<Record<string, unknown>>;
  readonly slots: Slots;
  readonly signal?: AbortSignal;
  /** Keeps work alive after the answer has gone. */
  readonly waitUntil?: (work: Promise<unknown>) => void;
  /** System values handed over by host code, in place of headers. */
  readonly given?: ReadonlyMap<SystemArg, unknown>;
  /** Collects raw upstream bodies, for local comparison with the trimmed result. */
  readonly raw?: string[];
}

/** The state of one outermost call, shared by every mask and operation under it. */
export interface Call extends CallSource {
  readonly system: Map<SystemArg, unknown>;
  /** Values that must appear in no result, error or log. */
  readonly secrets: Set<string>;
  /** What the model must learn, whether the call succeeds or fails. */
  readonly notices: string[];
  /** The outermost mask's name. */
  tool?: string;
  progress?: (progress: Progress) => void;
  /** Puts a question to a person. */
  approve?: (question: string, call: Call) => boolean | Promise<boolean>;
  /** Set in a long run, where it makes each operation a step that happens once. */
  step?: (operation: Operation, input: unknown, run: () => Promise<unknown>) => Promise<unknown>;
  conversation?: Conversation;
  saved?: Map<string, unknown>;
  /** The conversation's taint, as far as this call has learnt it. */
  seen?: Seen;
  /** What taint tracking did, for the audit record. */
  taint?: "closed" | "refused" | "approved" | "would_refuse" | "untracked";
  /** A person has approved this call in spite of the conversation's taint. */
  cleared?: boolean;
  /** The operator's detail of the last failure, which `run` may have caught. */
  detail?: string;
  operations: number;
  rawSize: number;
  /** Writes that were started and are not known to have failed. */
  writes: number;
}

export function startCall(source: CallSource): Call {
  // Spelt out, since a spread with further members is many times slower.
  const { env, caller, headers, meta, slots, signal, waitUntil, given, raw } = source;
  return {
    env,
    caller,
    headers,
    meta,
    slots,
    signal,
    waitUntil,
    given,
    raw,
    // Set later. Adding a member then would make V8 recompile the hot path after each full GC.
    tool: undefined,
    system: new Map(),
    secrets: new Set(slots.secrets?.(env)),
    notices: [],
    operations: 0,
    rawSize: 0,
    writes: 0,
  };
}

export function recordRaw(call: Call, body: string): void {
  call.rawSize += body.length;
  call.raw?.push(body);
}
