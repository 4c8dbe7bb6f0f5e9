import { gatewayBase } from "../arguments.ts";
import type { ProjectOptions } from "../arguments.ts";
import { deployedHeaders, localHeaders } from "../client.ts";
import { runningLocally } from "../local/state.ts";
import { readProject, selectWorkers } from "../project/config.ts";
import { loadWorkers } from "../project/load.ts";

export interface SourceOptions extends ProjectOptions {
  url?: URL;
  target?: string;
}

/** A Worker that can be asked for its report. */
export interface Source {
  name: string;
  /** Its URL, with no closing slash. */
  base: string;
  headers: Record<string, string>;
}

/** The Worker at `--url`, those of `--target`, or the local ones, which are started unless they run. */
export async function withSources<Result>(
  names: string[],
  options: SourceOptions,
  use: (sources: Source[]) => Promise<Result>,
): Promise<Result> {
  const deployed = (name: string, url: URL | string): Source => ({
    name,
    base: gatewayBase(url),
    headers: deployedHeaders(),
  });
  if (options.url) {
    if (names.length > 1) throw new Error("--url is one Worker. Name no more than one.");
    return use([deployed(names[0] ?? options.url.host, options.url)]);
  }
  const project = readProject(options.config);
  const { root, configPath } = project;
  const loaded = await loadWorkers(project, selectWorkers(project, names));
  const plain = loaded.find(({ served }) => !served);
  if (plain && names.length > 0) throw new Error(`${plain.name} is a plain Worker, with no tools.`);
  const workers = loaded.filter(({ served }) => served);

  if (options.target !== undefined) {
    const { findTarget, readTargets } = await import("../targets/targets.ts");
    const { targetUrl } = await import("../connect/address.ts");
    const target = findTarget(readTargets(project), options.target);
    const counting = workers.filter(({ served }) => names.length > 0 || served!.usage);
    if (counting.length === 0)
      throw new Error('No Worker has `usage: usage()`, from "toolmask/usage", in serve().');
    return use(counting.map((worker) => deployed(worker.name, targetUrl(target, worker))));
  }

  const { hasUrl } = await import("../local/router.ts");
  const reachable = workers.filter((worker) => names.length > 0 || hasUrl(worker));
  const origins = await Promise.all(reachable.map(({ name }) => runningLocally(root, name)));
  const stopped = reachable.filter((_, at) => !origins[at]).map(({ name }) => name);
  const { prepareSession } = await import("../local/session.ts");
  const session =
    stopped.length > 0 &&
    (await prepareSession({ configPath, names: stopped, log: console.error, countsUsage: true }));
  const runtime = session ? await session.start({ migrations: true }) : undefined;
  const sources = reachable.map(({ name }, at) => ({
    name,
    base: `${origins[at] ?? runtime!.origin}/${name}`,
    headers: localHeaders(root),
  }));
  return use(sources).finally(runtime?.close);
}
