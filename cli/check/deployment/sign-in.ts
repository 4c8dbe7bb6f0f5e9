import type { MaskError, Served } from "../../../shared/tooling.ts";

/** Whether sign-in is on, as the Worker itself would decide, or why its settings cannot work. */
export function signInState(
  config: Served["toolmask"],
  vars: Record<string, unknown>,
  secrets: string[] = [],
): { on: boolean; fault?: string } {
  const { oauth } = config;
  if (!oauth) return { on: false };
  // A secret's value cannot be read back.
  if (oauth.needs.some(({ name }) => secrets.includes(name))) return { on: true };
  try {
    const request = new Request("https://worker.invalid");
    return { on: oauth.metadataUrl({ config, request, env: vars }) !== "" };
  } catch (error) {
    // The Worker's bundle has its own copy of the class, so `instanceof` would not know it.
    return { on: true, fault: (error as Partial<MaskError>).facts?.detail ?? String(error) };
  }
}
