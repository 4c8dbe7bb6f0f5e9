import type { Mask, Slots } from "../mask/types.ts";
import type { StateSlot } from "../policy/conversation.ts";

/** It brings the cache's code with it, so that a Worker without one carries none. */
export interface ReadCache {
  readonly ms: number;
  /** Makes the one cache of masks that are served together. */
  slot(masks: readonly Mask[], state: StateSlot | undefined): Slots["invoke"];
}

export interface CacheOption {
  /** `cacheFor(ms)`: a read's answer is used again for that long. */
  cache?: ReadCache;
}

declare module "../mask/types.ts" {
  interface Operation {
    readonly cache?: ReadCache;
  }
  interface Call {
    /** How many operations the read cache answered. */
    cached?: number;
  }
}
