import { gatewayBase } from "../arguments.ts";
import type { ProjectOptions } from "../arguments.ts";
import { deployedHeaders, refusalIn } from "../client.ts";
import { APPROVER_KEY_FILE, localKey } from "../local/state.ts";
import { withWorker } from "../local/with-worker.ts";
import type { Project, Worker } from "../project/config.ts";

const TIMEOUT_MS = 120_000;

export interface RegistryOptions extends ProjectOptions {
  worker?: string;
  url?: URL;
  target?: string;
}

export interface Registry {
  /** The gateway's URL, with no closing slash. */
  base: string;
  local: boolean;
  key?: string;
  ask: <Answer>(path: string, body?: unknown) => Promise<Answer>;
}

function registryAt(base: string, authorization: string | undefined, local: boolean): Registry {
  async function ask<Answer>(path: string, body?: unknown): Promise<Answer> {
    const response = await fetch(`${base}/registry/api${path}`, {
      method: body === undefined ? "GET" : "POST",
      headers: { "content-type": "application/json", ...(authorization && { authorization }) },
      body: JSON.stringify(body),
      redirect: "error",
      signal: AbortSignal.timeout(TIMEOUT_MS),
    }).catch((cause) => {
      throw new Error(`${base} did not answer`, { cause });
    });
    if (response.ok) return response.json();
    const refusal = await refusalIn(response);
    if (!authorization) refusal.message += " No key was sent: set TOOLMASK_KEY.";
    throw refusal;
  }
  return { base, local, key: authorization?.slice("Bearer ".length), ask };
}

async function findGateway(project: Project, name: string | undefined): Promise<Worker> {
  const { selectWorkers } = await import("../project/config.ts");
  const { loadWorkers } = await import("../project/load.ts");
  const candidates = name
    ? selectWorkers(project, [name])
    : project.workers.filter(({ config }) => config.d1_databases.length > 0);
  const found = (await loadWorkers(project, candidates)).filter(({ served }) => served?.registry);
  if (found.length === 1) return found[0]!;
  throw new Error(
    found.length > 1
      ? `Choose one of ${found.map((one) => one.name).join(", ")} with --worker.`
      : `${name ? `${name} is no gateway` : "This project has no gateway"}: a Worker with \`registry: registry()\` in serve(), and its D1 binding.`,
  );
}

/** Uses the registry at `--url` or `--target` with TOOLMASK_KEY, else the local one with a local key. */
export async function withRegistry<Result>(
  options: RegistryOptions & { approver?: boolean },
  use: (registry: Registry) => Promise<Result>,
): Promise<Result> {
  const deployed = (url: URL | string): Promise<Result> =>
    use(registryAt(gatewayBase(url), deployedHeaders().authorization, false));
  if (options.url) return deployed(options.url);
  const { readProject } = await import("../project/config.ts");
  const project = readProject(options.config);
  const worker = await findGateway(project, options.worker);
  if (options.target !== undefined) {
    const { findTarget, readTargets } = await import("../targets/targets.ts");
    const { targetUrl } = await import("../connect/address.ts");
    return deployed(targetUrl(findTarget(readTargets(project), options.target), worker));
  }
  return withWorker(project.configPath, worker.name, (root, origin) => {
    const key = localKey(root, options.approver ? APPROVER_KEY_FILE : undefined);
    return use(registryAt(`${origin}/${worker.name}`, `Bearer ${key}`, true));
  });
}
