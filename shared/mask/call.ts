import type { Call, CallSource } from "./types.ts";

export function startCall(source: CallSource): Call {
  // Spelt out, since a spread with further members is many times slower.
  const { env, caller, headers, meta, slots, signal, waitUntil, given, raw } = source;
  return {
    env,
    caller,
    headers,
    meta,
    slots,
    signal,
    waitUntil,
    given,
    raw,
    system: new Map(),
    secrets: new Set(slots.secrets?.(env)),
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
