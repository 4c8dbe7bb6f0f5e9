import type { Call } from "../mask/call.ts";
import type { ErrorKind } from "../mask/errors.ts";
import { addSecret, excerpt } from "../mask/redact.ts";
import type { Occasion } from "../mask/slots.ts";
import type { Site } from "./site.ts";

export interface AuditRecord {
  event: "call" | "denied" | "reset";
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
  /** Characters read from upstreams. */
  rawSize?: number;
  /** Characters of text in the result. */
  size?: number;
  /** The id that the model's error message carries. */
  ref?: string;
  detail?: string;
  arguments?: unknown;
}

const MAX_DETAIL = 2000;
const MAX_SCRUBBED = 200;

export function audit(site: Site, record: AuditRecord, occasion: Occasion): void {
  if (site.agent) record.agent = site.agent;
  try {
    site.telemetry?.record(record, occasion);
    if (site.audit) site.audit(record);
    else console.log(JSON.stringify(record));
  } catch {
    // The call has happened, so a broken sink must not turn it into a failure.
    console.error(JSON.stringify({ ...record, arguments: undefined }));
  }
}

/** An upstream's or a runtime's message may quote what was sent, so that is taken out too. */
export function scrubDetail(detail: string, args: unknown, call: Call): string {
  const hidden = new Set(call.secrets);
  const pending = [
    args,
    ...[...call.system].flatMap(([arg, value]) => (arg.needs.length > 0 ? [] : [value])),
  ];
  for (let seen = 0; pending.length > 0 && seen < MAX_SCRUBBED; seen++) {
    const value = pending.shift();
    if (typeof value === "object")
      pending.push(...Object.values(value ?? {}).slice(0, MAX_SCRUBBED));
    else if (typeof value === "string" || typeof value === "number")
      addSecret(hidden, String(value), 3);
  }
  return excerpt(detail, hidden, MAX_DETAIL);
}
