import type { Need } from "../mask/setting.ts";
import type { Call, CallSource, Mask, Slots } from "../mask/types.ts";
import type { SessionStore } from "../upstreams/mcp/session-store.ts";
import type { Entry, Origin, Seen, Taint, TaintPolicy, TaintRule } from "./taint-rules.ts";

export const CONVERSATION_HEADER = "x-conversation-id";
/** "true" from a client that sends one conversation id for all its chats. */
export const SHARED_HEADER = "x-conversation-shared";
export const SESSION_HEADER = "mcp-session-id";

export interface RecordStore {
  /**
   * Gives the taint so far, and adds `entry` unless it breaks one of `rules`. It is one step,
   * so parallel calls cannot slip between the check and the record.
   */
  enter(entry: Entry, rules: readonly TaintRule[]): Promise<Taint>;
  /** With `keepMs`, no value lasts longer than that from now. */
  load(identity: string, keepMs?: number): Promise<Record<string, unknown>>;
  /** A change without a value forgets it. */
  save(
    identity: string,
    changes: { name: string; value?: unknown; keepMs?: number }[],
  ): Promise<void>;
  /** A signed token that `redeem` takes once, for the same digest, within `keepMs`. */
  offer(digest: string, keepMs: number): Promise<string>;
  redeem(digest: string, token: string): Promise<boolean>;
}

/** Holds the rest of cut results. */
export interface RestStore {
  keep(key: string, text: string, keepMs: number): Promise<void>;
  /** `null` once it has expired or made room for others. */
  recall(key: string): Promise<string | null>;
}

export type Conversation = SessionStore & RecordStore & RestStore;

/** The policy that needs a conversation. It comes with the store, so that other Workers do not carry it. */
export interface Tracking {
  slots(masks: readonly Mask[]): Partial<Slots>;
  /** For a server's instructions: which reads close which tools. */
  outlook(policy: TaintPolicy, masks: readonly Mask[]): string;
  /** Gives the test of whether the request's conversation has closed a mask. */
  closed(source: CallSource): Promise<(mask: Mask) => boolean>;
}

export interface StateSlot {
  readonly needs: readonly Need[];
  readonly tracking: Tracking;
  open(call: CallSource): Conversation;
  /** Whether the client's next chat will be another conversation. */
  isOneChat(call: CallSource): boolean;
  /** Answers `/conversation`, where a conversation is shown and reset. */
  manage(request: Request, source: CallSource): Promise<Response>;
}

// What policy keeps on a call. The pipeline reads none of it.
declare module "../mask/types.ts" {
  interface Slots {
    readonly state?: StateSlot;
    /** Absent where nothing is tracked. */
    readonly taint?: TaintPolicy;
    /** The masks that the model gets, so that a prompt can name those that are closed. */
    readonly served?: readonly Mask[];
    /** What their fixed audiences may stand for, beside the identity and saved values. */
    readonly variables?: readonly (SystemArg | Need)[];
    /** The identity arguments of all masks that are served together. */
    readonly identity: readonly SystemArg[];
  }
  interface CallSource {
    /** Tells a client whose list leaves out closed tools to list them again. */
    listChanged?: () => void;
    /** A question ends the call, and the approved one starts from its beginning. */
    restarts?: boolean;
  }
  interface Call {
    conversation?: Conversation;
    saved?: Map<string, unknown>;
    /** It has replaced a saved value, and an outer mask may still hold the old one. */
    resaved?: boolean;
    /** The conversation's taint, as far as this call has learnt it. */
    seen?: Seen;
    origins?: readonly Origin[];
    /** Settles once the labels of the reads under way are stored, with whether they were. */
    storing?: Promise<boolean>;
    /** What taint tracking did, for the audit record. */
    taint?: "closed" | "refused" | "approved" | "would_refuse" | "untracked";
    /** The taint in spite of which a person has approved this call. */
    cleared?: Partial<Taint>;
    /** Set while the question about taint waits for an operation to show that it is needed. */
    askLate?: (taint?: Taint) => Promise<void>;
    asked?: Promise<void>;
    /** A write has been let through, so the call can no longer start again. */
    wrote?: boolean;
  }
}

/** Such a host's users do not have its key, so they cannot sign in to the page. */
export function isRemoteHost({ caller, env }: CallSource): boolean {
  return caller.host && env.TOOLMASK_LOCAL !== true;
}

export function conversationOf(call: Call): Conversation {
  return (call.conversation ??= call.slots.state!.open(call));
}
