import { randomBytes } from "node:crypto";
import { KEYS_VARIABLE, parseKeys } from "../../shared/tooling.ts";
import type { ApiKey } from "../../shared/tooling.ts";

export function newKey(): string {
  return `tm_${randomBytes(32).toString("base64url")}`;
}

/** The keys among a Worker's variables. */
export function keysIn(worker: string, vars: Record<string, unknown>): ApiKey[] {
  try {
    return parseKeys(vars[KEYS_VARIABLE]);
  } catch (cause) {
    throw new Error(`The keys of ${worker} cannot be read`, { cause });
  }
}
