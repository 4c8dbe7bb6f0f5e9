import type { CallSource } from "../mask/types.ts";
import type { Question } from "./conversation-object.ts";

/** Names one object. With a `purpose`, it is no conversation but something else of that caller. */
export type Address = [caller: string | null, id: string | null, purpose?: string];

export type Ask = <Answer>(
  method: Question["method"],
  args?: unknown[],
  waitMs?: number,
) => Promise<Answer>;

/** The objects behind a Worker's binding. */
export interface Objects {
  /** The address of a call's conversation. */
  addressOf(this: void, source: CallSource): Address;
  asker(this: void, source: CallSource, address: Address): Ask;
}

declare module "../policy/conversation.ts" {
  interface StateSlot {
    readonly objects: Objects;
  }
}
