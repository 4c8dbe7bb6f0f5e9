import type { Worker } from "../project/config.ts";
import type { Entry } from "./stores.ts";

/** One Worker in one target. */
export interface Derived {
  worker: Worker;
  /** Its `[env.<name>]`. */
  config: Entry;
  /** All that it takes for the target, which no other target may have. */
  claims: Claim[];
  /** Why it cannot be deployed. */
  problems: string[];
}

export interface Claim {
  kind: string;
  name: string;
  /** Unset when the claim holds in every account, or the account is the logged-in one. */
  account?: string;
}
