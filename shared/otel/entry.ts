import type { Operation } from "../mask/types.ts";
import type { AuditRecord } from "../server/audit-record.ts";

/** One operation of a call. Times are in epoch milliseconds. */
export interface Step {
  readonly operation: Operation;
  readonly started: number;
  /** Absent if the call ended first. */
  ended?: number;
  outcome?: AuditRecord["outcome"];
  /** The upstream's HTTP status, when it failed. */
  status?: number;
}

/** All that a request leaves behind for export. It holds nothing that belongs to the request. */
export interface Entry {
  readonly record: Omit<AuditRecord, "detail" | "arguments">;
  readonly ended: number;
  readonly steps: readonly Step[];
  /** Candidates, the preferred one first. */
  readonly traceparents: readonly string[];
  readonly protocol?: string;
  /** The HTTP status of a refusal. */
  readonly status?: number;
}
