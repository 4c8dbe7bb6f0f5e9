import type { Call, CallSource } from "./types.ts";

export function startCall(source: CallSource): Call {
  return {
    ...source,
    system: new Map(),
    secrets: new Set(source.slots.secrets?.(source.env)),
    notices: [],
    operations: 0,
    rawSize: 0,
    writes: 0,
  };
}

export function recordRaw(call: Call, body: string): void {
  call.rawSize += body.length;
  call.raw?.push(body);
}
