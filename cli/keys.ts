import { parse } from "@decimalturn/toml-patch";
import { hashKey, HOST_SCOPE, KEYS_VARIABLE, type ApiKey } from "../shared/policy/keys.ts";
import type { ProjectOptions } from "./arguments.ts";
import { readProject, selectWorkers, type Project, type Worker } from "./project/config.ts";
import { editFile, setVar } from "./project/edit-vars.ts";
import { keysIn, newKey } from "./project/keys.ts";
import { loadWorkers } from "./project/load.ts";

// Cloudflare's limit for one variable.
const MAX_BYTES = 5 * 1024;

interface AddOptions extends ProjectOptions {
  host?: boolean;
  scope?: string[];
  claim?: Record<string, string>;
}

const idOf = (sha256: string): string => sha256.slice(0, 8);

/** Changes the keys of all the Workers or of none. Returns the names of those that changed. */
function changeKeys(
  project: Project,
  workers: Worker[],
  change: (keys: ApiKey[], worker: string) => ApiKey[],
): string[] {
  if (!project.configPath.endsWith(".toml")) {
    throw new Error(`Only a TOML file can be edited, and this is ${project.configPath}.`);
  }
  const changed: string[] = [];
  editFile(project.configPath, (toml) => {
    for (const { name } of workers) {
      const before = keysIn(name, parse(toml).env[name].vars ?? {});
      const after = JSON.stringify(change(before, name));
      if (after === JSON.stringify(before)) continue;
      if (after.length > JSON.stringify(before).length && Buffer.byteLength(after) > MAX_BYTES) {
        throw new Error(
          `The keys of ${name} would pass Cloudflare's 5 KB for a variable. Revoke some.`,
        );
      }
      // Never write what the Worker would refuse to read.
      keysIn(name, { [KEYS_VARIABLE]: after });
      toml = setVar(toml, name, KEYS_VARIABLE, after);
      changed.push(name);
    }
    return toml;
  });
  return changed;
}

export async function add(caller: string, names: string[], options: AddOptions): Promise<void> {
  const project = readProject(options.config);
  const workers = await loadWorkers(project, selectWorkers(project, names));
  const plain = workers.find(({ served }) => !served);
  if (plain) throw new Error(`${plain.name} is a plain Worker, which checks no keys.`);

  const key = newKey();
  const sha256 = await hashKey(key);
  const { host, scope = [], claim } = options;
  const scopes = [...new Set(host ? [HOST_SCOPE, ...scope] : scope)];
  const changed = changeKeys(project, workers, (keys, worker) => {
    const held = keys.filter((entry) => entry.caller === caller);
    if (held.length >= 2) {
      const ids = held.map((entry) => idOf(entry.sha256)).join(" and ");
      throw new Error(`${caller} has two keys for ${worker} (${ids}). Revoke one with --id first.`);
    }
    const sameRights = scopes.length === 0 && !claim ? held[0] : undefined;
    return [...keys, { caller, scopes, claims: claim ?? {}, ...sameRights, sha256 }];
  });
  console.log(key);
  for (const { name, served } of workers) {
    if (served?.auth === "public")
      console.error(`warning: ${name} is public, and stays open to callers with no key.`);
  }
  console.error(`This is key ${idOf(sha256)} of ${caller}. It is not stored, so save it now.`);
  console.error(`It works once you run: toolmask deploy ${changed.join(" ")}`);
}

export function list(names: string[], options: ProjectOptions & { json?: boolean }): void {
  const project = readProject(options.config);
  const rows = selectWorkers(project, names).flatMap(({ name, config }) =>
    keysIn(name, config.vars).map(({ caller, sha256, scopes, claims }) => ({
      worker: name,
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

export function revoke(
  caller: string,
  names: string[],
  options: ProjectOptions & { id?: string },
): void {
  const { id = "" } = options;
  const project = readProject(options.config);
  const changed = changeKeys(project, selectWorkers(project, names), (keys) =>
    keys.filter((key) => key.caller !== caller || !key.sha256.startsWith(id)),
  );
  if (changed.length === 0) {
    throw new Error(`${caller} has no key${id && ` ${id}`} there. See: toolmask key list`);
  }
  console.log(
    `Revoked. Deployed Workers accept it until you run: toolmask deploy ${changed.join(" ")}`,
  );
}
