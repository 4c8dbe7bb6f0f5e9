import type { Entry, Step } from "./entry.ts";

export type Fields = Record<string, string | number | string[]>;

const DENIALS: ReadonlySet<string | undefined> = new Set([
  "forbidden",
  "limited",
  "refused",
  "state",
  "system",
  "tainted",
  "unapproved",
]);

export function defined(fields: Record<string, Fields[string] | undefined>): Fields {
  return Object.fromEntries(
    Object.entries(fields).filter(([, value]) => value !== undefined),
  ) as Fields;
}

/** What policy said, whatever came of the call afterwards. */
function decision(outcome: string | undefined): string {
  return outcome === "asking" ? "ask" : DENIALS.has(outcome) ? "deny" : "allow";
}

export function isToolCall({ record }: Entry): boolean {
  return record.mask !== undefined || record.outcome === "unknown_tool";
}

function errorType({ record: { outcome }, status }: Entry): string | undefined {
  if (status) return String(status);
  // The conventions count an unknown tool as the caller's mistake, and not as an error.
  return ["ok", "asking", "unknown_tool"].includes(outcome) ? undefined : "tool_error";
}

/** The attributes with few values, which metrics can carry. */
export function dimensions(entry: Entry): Fields {
  const { event, mask, version, outcome, taint } = entry.record;
  return defined({
    ...(isToolCall(entry) && {
      "mcp.method.name": "tools/call",
      "gen_ai.operation.name": "execute_tool",
    }),
    "gen_ai.tool.name": mask,
    "mcp.protocol.version": entry.protocol,
    "network.protocol.name": "http",
    "error.type": errorType(entry),
    "rpc.status_code": outcome === "unknown_tool" ? "-32602" : undefined,
    "toolmask.mask.version": version,
    "toolmask.agent": entry.record.agent,
    "toolmask.decision": event === "denied" ? "deny" : decision(outcome),
    "toolmask.outcome": outcome,
    "toolmask.taint": taint,
  });
}

export function callAttributes(entry: Entry): Fields {
  const { caller, operations, rawSize, size, ref } = entry.record;
  return defined({
    ...dimensions(entry),
    "toolmask.caller": caller,
    "toolmask.operations": operations,
    "toolmask.raw.size": rawSize,
    "toolmask.result.size": size,
    "toolmask.ref": ref,
  });
}

export function stepAttributes({ operation, outcome, status }: Step, { record }: Entry): Fields {
  return defined({
    "error.type": outcome === "ok" ? undefined : outcome,
    "http.response.status_code": status,
    "toolmask.mask.name": record.mask,
    "toolmask.mask.version": record.version,
    "toolmask.caller": record.caller,
    "toolmask.decision": decision(outcome),
    "toolmask.outcome": outcome ?? "unfinished",
    "toolmask.upstream": operation.upstream,
    "toolmask.effect": operation.effect,
    "toolmask.labels": [...operation.labels],
  });
}
