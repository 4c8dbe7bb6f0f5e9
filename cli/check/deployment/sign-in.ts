import type { Finding, MaskError, Served } from "../../../shared/tooling.ts";
import type { LoadedWorker } from "../../project/load.ts";
import { isSignInWorker } from "../../project/sign-in-worker.ts";
import { findingsAbout, varsOf } from "../needs.ts";
import type { Deployment } from "../needs.ts";

const STRICT_FETCH = "global_fetch_strictly_public";

/** What the sign-in Worker needs once it is deployed, and not under `dev`. */
export function signInWorkerFindings(worker: LoadedWorker, { secrets }: Deployment): Finding[] {
  if (!isSignInWorker(worker)) return [];
  const finding = findingsAbout(worker);
  const findings: Finding[] = [];
  if (!varsOf(worker, secrets).SIGN_IN_URL) {
    const fix = "Set it to the Worker's own URL, such as https://sign-in.<subdomain>.workers.dev.";
    findings.push(finding("warning", "It has no SIGN_IN_URL, so nobody can sign in.", fix));
  }
  if (!worker.config.compatibility_flags.includes(STRICT_FETCH)) {
    const message = "It will refuse the clients that name themselves by a URL.";
    findings.push(finding("warning", message, `Add ${STRICT_FETCH} to its compatibility_flags.`));
  }
  return findings;
}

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
