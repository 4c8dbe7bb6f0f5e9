import { baseOf } from "../account/base.ts";
import type { Env } from "../mask/setting.ts";
import { readConfig, secureUrl } from "../oauth/config.ts";
import type { Text } from "../oauth/config.ts";
import type { ServerConfig } from "../server/config.ts";
import { isLoopback } from "../server/origin.ts";
import type { Credential } from "../upstreams/connection.ts";
import type { WorkerDescription } from "./questions.ts";

/**
 * The Worker's public URL. Cloudflare sends a Worker only the requests for its own host names, but
 * anyone can send a prefix or a port, so those count only on this machine.
 */
export function publicBase(request: Request, url: Text | undefined, env: Env): string {
  if (isLoopback(request.url)) return baseOf(request);
  const given = readConfig(url, env);
  if (given) return secureUrl(given, "The `url` of signIn()").href.replace(/(\/mcp)?\/?$/, "");
  return `https://${new URL(request.url).hostname}`;
}

/** A gateway has an endpoint for each agent, so its tokens are for all that lies under its URL. */
export function resourceOf(base: string, { registry }: ServerConfig): string {
  return registry ? base : `${base}/mcp`;
}

export function describeWorker(base: string, config: ServerConfig): WorkerDescription {
  const tools = config.masks.map(({ name, scopes, effect, operations }) => ({
    name,
    scopes,
    writes: effect === "write",
    accounts: operations.flatMap(
      ({ route }) => (route?.auth as Credential | undefined)?.wants?.account.name ?? [],
    ),
  }));
  const resource = resourceOf(base, config);
  return { name: config.info.name, base, resource, tools, gateway: Boolean(config.registry) };
}
