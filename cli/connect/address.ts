import { runningDev } from "../local/state.ts";
import type { Project, Worker } from "../project/config.ts";
import { SETTINGS_FILE } from "../project/settings.ts";
import { patternsOf } from "../targets/derive.ts";
import { placeInTarget } from "../targets/targets.ts";
import type { Target } from "../targets/targets.ts";

// A route with one host, under which /mcp is reached.
const REACHES_MCP = /^(?:https:\/\/)?([\w.-]+)(\/\*|\/mcp\*?)?$/;

export async function localUrl({ root }: Project, { name }: Worker): Promise<string> {
  const origin = (await runningDev(root, name)) ?? "http://127.0.0.1:8787";
  return `${origin}/${encodeURIComponent(name)}/mcp`;
}

export function targetUrl(target: Target, worker: Worker): string {
  const patterns = patternsOf(target, worker);
  const host = patterns.map((pattern) => REACHES_MCP.exec(pattern)?.[1]).find(Boolean);
  if (host) return `https://${host}/mcp`;
  const stated = target.workers[worker.name]?.workers_dev ?? worker.config.workers_dev;
  const onWorkersDev = stated ?? patterns.length === 0;
  if (onWorkersDev && target.subdomain) {
    return `https://${worker.service}${target.suffix}.${target.subdomain}.workers.dev/mcp`;
  }
  const fix = onWorkersDev
    ? `Set your workers.dev subdomain as subdomain in [targets.${target.name}] of ${SETTINGS_FILE}`
    : `Add a route that reaches /mcp on one host to ${placeInTarget(target, worker.name)}`;
  throw new Error(
    `The URL of ${worker.name} in ${target.name} is not known. ${fix}, or use --url.`,
  );
}
