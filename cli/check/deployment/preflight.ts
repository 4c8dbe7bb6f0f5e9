import { quote } from "shlex";
import { KEYS_VARIABLE, sha256 } from "../../../shared/tooling.ts";
import type { Finding } from "../../../shared/tooling.ts";
import { findingsAbout, needFindings, varsOf } from "../needs.ts";
import type { Deployment } from "../needs.ts";
import { APPROVER_KEY_FILE, LOCAL_KEY_FILE, savedLocalKey } from "../../local/state.ts";
import type { Project } from "../../project/config.ts";
import { keysIn } from "../../project/keys.ts";
import type { LoadedWorker } from "../../project/load.ts";
import { isSignInWorker } from "../../project/sign-in-worker.ts";
import { destinations } from "./destinations.ts";
import { loopbackFindings } from "./loopback.ts";
import { placeholderFindings } from "./placeholders.ts";
import { sameZoneFindings } from "./same-zone.ts";
import { signInState, signInWorkerFindings } from "./sign-in.ts";

/** What is wrong with who can call a deployed Worker. */
async function accessFindings(
  project: Project,
  worker: LoadedWorker,
  { secrets, target }: Deployment,
): Promise<Finding[]> {
  const { name, config, served } = worker;
  const finding = findingsAbout(worker);
  const findings: Finding[] = [];
  const where = `${quote(name)}${target ? ` --target ${target.name}` : ""}`;
  if ((served || isSignInWorker(worker)) && config.preview_urls) {
    const message =
      "It sets preview_urls = true, so each old version's URL still takes a revoked key.";
    findings.push(finding("warning", message, "Remove it."));
  }
  if ("TOOLMASK_LOCAL" in varsOf(worker, secrets)) {
    const message = "It sets TOOLMASK_LOCAL, which lets a host read raw upstream bodies.";
    findings.push(finding("error", message, "Remove it."));
  }
  const keys = keysIn(name, config.vars);
  const localKeys = [LOCAL_KEY_FILE, APPROVER_KEY_FILE].flatMap(
    (one) => savedLocalKey(project.root, one) ?? [],
  );
  const localHashes = await Promise.all(localKeys.map((key) => sha256(key)));
  const local = keys.find(({ sha256 }) => localHashes.includes(sha256));
  if (local) {
    const fix = `Run: toolmask key revoke ${quote(local.caller)} ${where}`;
    findings.push(finding("error", "It accepts the local key.", fix));
  }
  const signIn = served && signInState(served, config.vars, secrets);
  if (signIn?.fault) {
    // A variable may be set as a secret, which a dry run cannot see.
    const level = secrets ? "error" : "warning";
    const fix = "Correct the settings of its oauth().";
    findings.push(finding(level, `It cannot sign anyone in. ${signIn.fault}`, fix));
  }
  const hasKey = keys.length > 0 || secrets?.includes(KEYS_VARIABLE);
  if (served?.auth === "keys" && !hasKey && !signIn?.on) {
    const message = `It has no key${served.oauth ? " and no OAuth issuer" : ""}, so it will refuse every request.`;
    findings.push(finding("warning", message, `Run: toolmask key add <caller> ${where}`));
  }
  return findings;
}

/** The `wrangler` rule for a Worker that is about to be deployed. */
export async function preflight(
  project: Project,
  worker: LoadedWorker,
  deployment: Deployment,
): Promise<Finding[]> {
  const { secrets, target } = deployment;
  const called = destinations(worker.served, varsOf(worker, secrets));
  const findings = [
    ...loopbackFindings(worker, called, deployment),
    ...placeholderFindings(worker, deployment),
    ...sameZoneFindings(project, worker, called, target?.subdomain),
    ...(await accessFindings(project, worker, deployment)),
    ...signInWorkerFindings(worker, deployment),
    ...needFindings(project, worker, deployment),
  ];
  // Each operation of an upstream names the same URL.
  return [...new Map(findings.map((one) => [one.message, one])).values()];
}
