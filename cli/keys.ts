import { basename } from "node:path";
import { quote } from "shlex";
import { HOST_SCOPE, KEYS_VARIABLE, sha256 } from "../shared/tooling.ts";
import type { ApiKey } from "../shared/tooling.ts";
import type { ProjectOptions } from "./arguments.ts";
import { parseClientFile } from "./connect/parse-client-file.ts";
import { readProject, selectWorkers } from "./project/config.ts";
import type { Project, Worker } from "./project/config.ts";
import { settingAt, withSetting } from "./project/edit-config.ts";
import { editFile } from "./project/edit-vars.ts";
import { keysIn, newKey } from "./project/keys.ts";
import { loadWorkers } from "./project/load.ts";
import { settingsPath } from "./project/settings.ts";
import { isSignInWorker } from "./project/sign-in-worker.ts";
import { setKeys } from "./targets/edit-keys.ts";
import { findTarget, keyVariable, readTargets } from "./targets/targets.ts";
import type { Target, TargetOptions } from "./targets/targets.ts";

// Cloudflare's limit for one variable.
const MAX_BYTES = 5 * 1024;

const localOnly = ({ configPath }: Project): string =>
  `The keys in ${basename(configPath)} work only in \`dev\`. For a target's, add --target.`;

type Options = ProjectOptions & TargetOptions;

interface AddOptions extends Options {
  host?: boolean;
  scope?: string[];
  claim?: Record<string, string>;
}

const idOf = (sha256: string): string => sha256.slice(0, 8);

/** Keys are in the chosen target, else in wrangler.toml. */
interface Place {
  project: Project;
  targets: Target[];
  target?: Target;
}

function placeOf(options: Options): Place {
  const project = readProject(options.config);
  const targets = readTargets(project);
  const target = options.target === undefined ? undefined : findTarget(targets, options.target);
  return { project, targets, target };
}

function heldBy({ name, config }: Worker, target?: Target): ApiKey[] {
  return keysIn(name, target ? keyVariable(target, name) : config.vars);
}

/** What makes a change count. */
function nextStep({ project, target, targets }: Place, changed: string[], lead: string): string {
  if (!target && targets.length > 0) return localOnly(project);
  return `${lead}: toolmask deploy ${changed.map(quote).join(" ")}${target ? ` --target ${target.name}` : ""}`;
}

/** Changes the keys of all the Workers or of none. Returns the names of those that changed. */
function changeKeys(
  { project, target }: Place,
  workers: Worker[],
  change: (keys: ApiKey[], worker: string) => ApiKey[],
): string[] {
  const path = target ? settingsPath(project.root) : project.configPath;
  const changed: string[] = [];
  editFile(path, (text) => {
    for (const { name } of workers) {
      const keys = target
        ? ["targets", target.name, "workers", name, "keys"]
        : ["env", name, "vars", KEYS_VARIABLE];
      const before = keysIn(name, {
        [KEYS_VARIABLE]: settingAt(parseClientFile(path, text), keys),
      });
      const after = JSON.stringify(change(before, name));
      if (after === JSON.stringify(before)) continue;
      if (after.length > JSON.stringify(before).length && Buffer.byteLength(after) > MAX_BYTES) {
        throw new Error(
          `The keys of ${name} would pass Cloudflare's 5 KB for a variable. Revoke some.`,
        );
      }
      // Never write what the Worker would refuse to read.
      keysIn(name, { [KEYS_VARIABLE]: after });
      text = target
        ? setKeys(text, target.name, name, after)
        : withSetting(path, text, keys, after);
      changed.push(name);
    }
    return text;
  });
  return changed;
}

export async function add(caller: string, names: string[], options: AddOptions): Promise<void> {
  const place = placeOf(options);
  const { project } = place;
  const workers = await loadWorkers(project, selectWorkers(project, names));
  const plain = workers.find((worker) => !worker.served && !isSignInWorker(worker));
  if (plain) throw new Error(`${plain.name} is a plain Worker, which checks no keys.`);
  if (options.host && workers.some(isSignInWorker))
    throw new Error(
      "A person who signs in is never a host. Leave out --host, or the sign-in Worker.",
    );

  const key = newKey();
  const hash = await sha256(key);
  const { host, scope = [], claim } = options;
  const scopes = [...new Set(host ? [HOST_SCOPE, ...scope] : scope)];
  const changed = changeKeys(place, workers, (keys, worker) => {
    const held = keys.filter((entry) => entry.caller === caller);
    if (held.length >= 2) {
      const ids = held.map((entry) => idOf(entry.sha256)).join(" and ");
      throw new Error(`${caller} has two keys for ${worker} (${ids}). Revoke one with --id first.`);
    }
    const sameRights = scopes.length === 0 && !claim ? held[0] : undefined;
    return [...keys, { caller, scopes, claims: claim ?? {}, ...sameRights, sha256: hash }];
  });
  console.log(key);
  for (const { name, served } of workers) {
    if (served?.auth === "public")
      console.error(`warning: ${name} is public, and stays open to callers with no key.`);
  }
  console.error(`This is key ${idOf(hash)} of ${caller}. It is not stored, so save it now.`);
  console.error(nextStep(place, changed, "It works once you run"));
}

export function list(names: string[], options: Options & { json?: boolean }): void {
  const { project, targets, target } = placeOf(options);
  if (!target && targets.length > 0) console.error(localOnly(project));
  const rows = selectWorkers(project, names).flatMap((worker) =>
    heldBy(worker, target).map(({ caller, sha256, scopes, claims }) => ({
      worker: worker.name,
      caller,
      id: idOf(sha256),
      scopes,
      claims,
    })),
  );
  if (options.json) return console.log(JSON.stringify(rows, null, 2));
  if (rows.length === 0)
    return console.log("No keys. Make one with: toolmask key add <caller> <worker...>");
  console.table(
    rows.map((row) => ({
      ...row,
      scopes: row.scopes.join(" "),
      claims: JSON.stringify(row.claims),
    })),
  );
}

/** `toolmask deploy` sees to this by itself, but plain wrangler would leave the key a way in. */
function closeOldVersions(configPath: string): void {
  editFile(configPath, (text) => withSetting(configPath, text, ["preview_urls"], false));
  console.error("Set preview_urls = false, since an old version's URL would still take the key.");
}

export function revoke(caller: string, names: string[], options: Options & { id?: string }): void {
  const { id = "" } = options;
  const place = placeOf(options);
  const workers = selectWorkers(place.project, names);
  const matches = (key: ApiKey): boolean => key.caller === caller && key.sha256.startsWith(id);
  const changed = changeKeys(place, workers, (keys) => keys.filter((key) => !matches(key)));
  const exposed = workers.some(
    ({ name, config }) => changed.includes(name) && config.preview_urls === undefined,
  );
  if (exposed && place.targets.length === 0) closeOldVersions(place.project.configPath);
  // Success here would read as if the caller were locked out.
  const holding = (place.target ? [] : place.targets)
    .filter((target) => workers.some((worker) => heldBy(worker, target).some(matches)))
    .map(({ name }) => name);
  if (holding.length > 0) {
    const done = changed.length > 0 ? `Revoked in ${basename(place.project.configPath)}, but ` : "";
    throw new Error(`${done}${caller} still has a key in ${holding.join(", ")}. Add --target.`);
  }
  if (changed.length === 0) {
    throw new Error(`${caller} has no key${id && ` ${id}`} there. See: toolmask key list`);
  }
  console.log(`Revoked. ${nextStep(place, changed, "Deployed Workers accept it until you run")}`);
}
