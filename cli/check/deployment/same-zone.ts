import type { Finding } from "../../../shared/tooling.ts";
import { findingsAbout } from "../needs.ts";
import type { Project, Worker } from "../../project/config.ts";
import type { Destination } from "./destinations.ts";

const FLAG = "global_fetch_strictly_public";
const FIX = `Give the upstream a service binding to that Worker, or add "${FLAG}" to compatibility_flags.`;

function routesOf({ config: { route, routes = [] } }: Worker): typeof routes {
  return route ? [route] : routes;
}

/** A Worker on a custom domain can be fetched from anywhere, so only a plain route counts. */
function hasRouteFor(worker: Worker, url: URL): boolean {
  return routesOf(worker).some((route) => {
    if (typeof route === "object" && "custom_domain" in route && route.custom_domain) return false;
    const pattern = (typeof route === "string" ? route : route.pattern)
      .replace(/^https?:\/\//, "")
      .replace(/[^\w*]/g, "\\$&")
      .replaceAll("*", ".*");
    return new RegExp(`^${pattern}$`).test(url.host + url.pathname.replace(/\/?$/, "/"));
  });
}

/** The Workers that this one would fetch within its own zone, which Cloudflare does not allow. */
export function sameZoneFindings(
  project: Project,
  worker: Worker,
  destinations: Destination[],
  subdomain?: string,
): Finding[] {
  if (worker.config.compatibility_flags.includes(FLAG)) return [];
  const finding = findingsAbout(worker);
  const routed = routesOf(worker).length > 0;
  const onWorkersDev = worker.config.workers_dev ?? !routed;
  return destinations.flatMap(({ value, source, upstream }): Finding[] => {
    const url = typeof value === "string" ? URL.parse(value) : null;
    if (!url) return [];
    const calls = `It calls ${url.host} in ${source}`;
    const others = project.workers.filter(({ name }) => name !== worker.name);
    const owner = routed && others.find((other) => hasRouteFor(other, url));
    if (owner) {
      const message = `${calls}, on a route of ${owner.name}. From the same zone, the request would skip that Worker.`;
      return [finding("warning", message, FIX)];
    }
    const [, service, its] = /^([^.]+)\.([^.]+)\.workers\.dev$/.exec(url.hostname) ?? [];
    // A Worker may be told its own URL, as for OAuth, and never call it.
    if (!its || !onWorkersDev || (service === worker.service && !upstream)) return [];
    if (subdomain !== undefined && its !== subdomain) return [];
    const problem = subdomain
      ? "That is its own workers.dev subdomain, so Cloudflare answers"
      : `If ${its} is your own workers.dev subdomain, Cloudflare answers`;
    const level = subdomain !== undefined && upstream && !routed ? "error" : "warning";
    return [finding(level, `${calls}. ${problem} with error 1042.`, FIX)];
  });
}
