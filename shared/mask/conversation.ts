import type { Call } from "./call.ts";
import type { Label } from "./operation.ts";
import type { Seen, TaintRule } from "./taint.ts";

export const CONVERSATION_HEADER = "x-conversation-id";
/** "true" from a client that sends one conversation id for all its chats. */
export const SHARED_HEADER = "x-conversation-shared";
export const SESSION_HEADER = "mcp-session-id";

/** An upstream session, as the conversation keeps it. */
export interface StoredSession {
  /** Tells it from the session that replaces it. */
  id: string;
  data: unknown;
  /** The request that ends it. */
  close?: { url: string; headers: Record<string, string>; binding?: string };
}

/** Either the session, or the duty to open one and `publish` it. */
export type Acquired =
  | { session: StoredSession }
  | { session?: undefined; lease: string; lost: boolean };

export interface SessionStore {
  /** `expired` names a session that the upstream no longer knows. */
  acquire(
    key: string,
    times: { keepMs: number; leaseMs: number },
    expired?: string,
  ): Promise<Acquired>;
  /** Without a session, it gives the lease up. False when the lease has run out. */
  publish(key: string, lease: string, session?: StoredSession): Promise<boolean>;
}

export interface RecordStore {
  /**
   * Gives what had been seen, and adds `labels` unless they break one of `rules`. It is one step,
   * so parallel calls cannot slip between the check and the record.
   */
  mark(labels: readonly Label[], source: string, rules: readonly TaintRule[]): Promise<Seen>;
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

export type Conversation = SessionStore & RecordStore;

export function conversationOf(call: Call): Conversation {
  return (call.conversation ??= call.slots.state!.open(call));
}
