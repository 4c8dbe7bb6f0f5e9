import type { InputRequiredResult } from "@modelcontextprotocol/server";
import type { ApprovalQuestion } from "../policy/confirm.ts";

/** A question that the client could not ask, as a host gets it. */
export interface WaitingApproval extends ApprovalQuestion {
  id: string;
  /** The name and address of the Worker that would run the call. */
  server: string;
  state: "waiting" | "approved" | "declined";
  /** An ISO 8601 time. */
  expires: string;
}

export interface ApprovalRequest extends WaitingApproval {
  caller: string;
  /** To send, beside the caller's key, with the answer. */
  headers: Record<string, string>;
}

declare module "../mask/types.ts" {
  interface Call {
    /** What MCP wants sent in place of the call's result: a question, or a protocol error. */
    interruption?: InputRequiredResult | "bad_state";
    /** The result names the approval that waits, and no more: some clients show a model its `_meta`. */
    waiting?: { id: string };
    /** The account that the user must connect first. */
    connecting?: { name: string; scopes: readonly string[] };
  }
}
