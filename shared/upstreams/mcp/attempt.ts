import type { Call } from "../../mask/types.ts";
import type { McpUpstream } from "./options.ts";

/** One operation's attempt at an upstream, which may take several requests. */
export interface McpAttempt {
  server: McpUpstream;
  call: Call;
  signal: AbortSignal;
  timeoutMs: number;
}
