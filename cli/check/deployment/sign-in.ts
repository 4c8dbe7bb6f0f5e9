import type { MaskError, Served } from "../../../shared/tooling.ts";

/** Whether sign-in is on, as the Worker itself would decide, or why its settings cannot work. */
export function signInState(
  { oauth }: Served["toolmask"],
  vars: Record<string, unknown>,
  secrets: string[] = [],
): { on: boolean; fault?: string } {
  if (!oauth) return { on: false };
  // A secret's value cannot be read back.
  if (oauth.needs.some(({ name }) => secrets.includes(name))) return { on: true };
  try {
    return { on: oauth.metadataUrl(new Request("https://worker.invalid"), vars) !== "" };
  } catch (error) {
    // The Worker's bundle has its own copy of the class, so `instanceof` would not know it.
    return { on: true, fault: (error as Partial<MaskError>).facts?.detail ?? String(error) };
  }
}
