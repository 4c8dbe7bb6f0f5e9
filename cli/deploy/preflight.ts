import { relative } from "node:path";
import { quote } from "shlex";
import { KEYS_VARIABLE, sha256 } from "../../shared/tooling.ts";
import { APPROVER_KEY_FILE, LOCAL_KEY_FILE, savedLocalKey } from "../local/state.ts";
import type { Project } from "../project/config.ts";
import { keysIn } from "../project/keys.ts";
import type { LoadedWorker } from "../project/load.ts";
import { placeInConfig, unmetNeeds } from "../project/needs.ts";
import { placeInTarget } from "../targets/targets.ts";
import type { Target } from "../targets/targets.ts";
import { destinations } from "./destinations.ts";
import type { Finding } from "./finding.ts";
import { loopbacks } from "./loopback.ts";
import { sameZoneFindings } from "./same-zone.ts";
import { signInState } from "./sign-in.ts";

/** What is wrong with deploying a Worker. `secrets` is unknown in a dry run, which asks no server. */
export async function preflight(
  project: Project,
  worker: LoadedWorker,
  secrets?: string[],
  target?: Target,
): Promise<Finding[]> {
  const { name, config, served } = worker;
  const findings: Finding[] = [];
  const add = (fatal: boolean, problem: string): void => {
    const text = `${name} ${problem}`;
    if (!findings.some((one) => one.text === text)) findings.push({ fatal, text });
  };
  const vars = {
    ...Object.fromEntries((secrets ?? []).map((secret) => [secret, true])),
    ...config.vars,
  };

  const flag = target ? ` --target ${target.name}` : "";
  const file = target ? ` --config ${quote(relative(".", project.configPath))}` : "";
  const varsPlace = target ? placeInTarget(target, name, "vars") : `[env.${name}.vars]`;

  const called = destinations(served, vars);
  for (const text of loopbacks(called, varsPlace)) {
    // Without a target, wrangler.toml also holds the values for `dev`, so a dry run only warns.
    add(target !== undefined || secrets !== undefined, text);
  }
  for (const { fatal, text } of sameZoneFindings(project, worker, called, target?.subdomain)) {
    add(fatal, text);
  }
  if (served && config.preview_urls) {
    add(false, "sets preview_urls = true, so each old version's URL still takes a revoked key.");
  }
  if ("TOOLMASK_LOCAL" in vars) {
    add(true, "sets TOOLMASK_LOCAL, which lets a host read raw upstream bodies. Remove it.");
  }
  const keys = keysIn(name, config.vars);
  const localKeys = [LOCAL_KEY_FILE, APPROVER_KEY_FILE].flatMap(
    (one) => savedLocalKey(project.root, one) ?? [],
  );
  const localHashes = await Promise.all(localKeys.map((key) => sha256(key)));
  const local = keys.find(({ sha256 }) => localHashes.includes(sha256));
  if (local)
    add(
      true,
      `accepts the local key. Run: toolmask key revoke ${quote(local.caller)} ${quote(name)}${flag}`,
    );
  const signIn = served && signInState(served, config.vars, secrets);
  // A variable may be set as a secret, which a dry run cannot see.
  if (signIn?.fault) add(secrets !== undefined, `cannot sign anyone in. ${signIn.fault}`);
  const hasKey = keys.length > 0 || secrets?.includes(KEYS_VARIABLE);
  if (served?.auth === "keys" && !hasKey && !signIn?.on) {
    add(
      false,
      `has no key${served.oauth ? " and no OAuth issuer" : ""}, so it will refuse every request. Run: toolmask key add <caller> ${quote(name)}${flag}`,
    );
  }

  for (const need of unmetNeeds(worker, vars)) {
    const put = `wrangler secret put ${quote(need.name)} --env ${quote(name)}${file}`;
    if (need.kind !== "secret") {
      // A variable may be set as a secret, which a dry run cannot see.
      const certain = need.kind === "binding" || secrets !== undefined;
      const place = need.kind === "binding" ? placeInConfig(worker, need) : varsPlace;
      add(certain, `lacks ${need.kind} ${need.name}. Add it to ${place}.`);
    } else if (secrets) {
      add(true, `lacks secret ${need.name}. Run: ${put}`);
    } else {
      add(false, `needs secret ${need.name}, which a dry run cannot check. To set it: ${put}`);
    }
  }
  for (const need of served?.needs ?? []) {
    if (need.kind === "secret" && config.vars[need.name]) {
      add(
        false,
        `has secret ${need.name} as plain text in its variables. Use wrangler secret put.`,
      );
    }
  }
  return findings;
}
