import type { Call, CallSource } from "../mask/types.ts";
import type { ErrorKind } from "../util/errors.ts";

export interface AuditRecord {
  event:
    | "call"
    | "denied"
    | "reset"
    | "approved"
    | "declined"
    | "withdrawn"
    | "connected"
    | "disconnected";
  /** In a gateway. */
  agent?: string;
  mask?: string;
  version?: string;
  caller?: string;
  outcome: "ok" | "unknown_tool" | "unauthenticated" | "origin" | ErrorKind;
  /** What taint tracking did. */
  taint?: Call["taint"];
  ms?: number;
  /** Upstream operations that were started. */
  operations?: number;
  /** How many of those the read cache answered. */
  cached?: number;
  /** Characters read from upstreams. */
  rawSize?: number;
  /** Characters of text in the result. */
  size?: number;
  /** Characters that the result had before it was cut to its budget. */
  cutFrom?: number;
  /** `usage()` adds this and the next six. Both are short hashes, which tell one from another. */
  tenant?: string;
  conversation?: string;
  /** The fields or columns that the call asked for. */
  fields?: string[];
  unknownFields?: string[];
  invalid?: { path: string; rule: string }[];
  unknownArguments?: string[];
  unknownTool?: string;
  /** The id that the model's error message carries. */
  ref?: string;
  detail?: string;
  arguments?: unknown;
}

/** The request that an audit record is about. For a tool call, it is the `Call`. */
export interface AuditedRequest extends Pick<CallSource, "env" | "headers" | "meta" | "waitUntil"> {
  /** The HTTP status of a refusal. */
  readonly status?: number;
}
