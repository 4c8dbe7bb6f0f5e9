import type { Call } from "./call.ts";
import { invalid, MaskError } from "./errors.ts";
import type { Mask } from "./mask.ts";
import { systemValue } from "./operation.ts";
import type { SystemArg } from "./operation.ts";
import type { Need } from "./setting.ts";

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

export type Conversation = SessionStore;

export interface StateSlot {
  readonly needs: readonly Need[];
  open(call: Call): Conversation;
}

/** The heavy parts, which come from subpath exports so that other Workers do not carry them. */
export interface SlotOptions {
  /** `conversations()`, from "toolmask/state". */
  state?: StateSlot;
}

export interface Slots extends SlotOptions {
  /** The identity arguments of all masks that are served together. */
  readonly identity: readonly SystemArg[];
}

export function fillSlots(owner: string, masks: readonly Mask[], { state }: SlotOptions): Slots {
  const stateful = !state && masks.find((mask) => mask.stateful);
  if (stateful) {
    invalid(
      owner,
      `${stateful.name} keeps state. Pass \`state: conversations()\`, from "toolmask/state".`,
    );
  }
  const args = masks.flatMap((mask) => mask.systemArgs.map(([, arg]) => arg));
  return { state, identity: [...new Set(args.filter((arg) => arg.identity))] };
}

export function conversationOf(call: Call): Conversation {
  return (call.conversation ??= call.slots.state!.open(call));
}

/** Who the call is for, such as its tenant, as text that is the same for every mask of a Worker. */
export function identityOf(call: Call): string {
  const pairs = call.slots.identity.flatMap((arg) => {
    try {
      return JSON.stringify([arg.claim, systemValue(arg, call)]);
    } catch (error) {
      if (error instanceof MaskError && error.kind === "system") return [];
      throw error;
    }
  });
  return [...new Set(pairs)].sort().join();
}
