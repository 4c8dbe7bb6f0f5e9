import type { Call } from "../mask/types.ts";
import { excerpt } from "../util/redact.ts";
import { addSecret } from "../util/secrets.ts";
import type { AuditedRequest, AuditRecord } from "./audit-record.ts";
import type { ServerConfig } from "./config.ts";

const MAX_DETAIL = 2000;
const MAX_SCRUBBED = 200;

export function audit(config: ServerConfig, record: AuditRecord, audited: AuditedRequest): void {
  if (config.agent) record.agent = config.agent;
  try {
    config.telemetry?.record(record, audited);
    if (config.audit) config.audit(record);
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
