import { Refusal } from "./openapi.ts";
import type { Description, Server } from "./openapi.ts";
import type { Operation } from "./operations.ts";

/** The servers that the drafts share. */
interface Shared {
  api: Description;
  servers?: Server[];
}

// Stands for the origin while only paths are compared.
const ANYWHERE = "http://anywhere";

/** The URL of the first server, https before http. A relative one is resolved against `base`. */
function serverUrl(servers: Server[] = [], base?: string): string | undefined {
  const urls = (servers.length > 0 ? servers : [{ url: "/" }]).map(({ url, variables }) =>
    String(url).replace(/\{([^{}]*)\}/g, (all, name) => variables?.[name]?.default ?? all),
  );
  const secure = urls[0]!.replace(/^http:/, "https:");
  const url = /[{}]/.test(secure)
    ? null
    : URL.parse(urls.includes(secure) ? secure : urls[0]!, base);
  if (!url || !/^https?:$/.test(url.protocol)) return undefined;
  return (url.origin + url.pathname).replace(/\/$/, "");
}

/** The description's own servers, or else those that most of its operations name. */
export function sharedServers(api: Description, all: Operation[]): Server[] | undefined {
  if (api.servers?.length) return api.servers;
  const named = all.flatMap(({ servers }) => (servers?.length ? [servers] : []));
  const groups = [...Map.groupBy(named, (servers) => servers[0]?.url).values()];
  return groups.toSorted((a, b) => b.length - a.length)[0]?.[0];
}

/** A server's path, even where its host is a variable with no default. */
function pathOf(servers: Server[] = []): string {
  const local = servers.map((one) => ({
    ...one,
    url: String(one.url).replace(/^[^/]*\/\/[^/]*/, "") || "/",
  }));
  return new URL(serverUrl(local, ANYWHERE) ?? ANYWHERE).pathname.replace(/\/$/, "");
}

/** Where the API is. A --base-url with no path takes the description's, such as /api/v1. */
export function baseUrl({ api, servers }: Shared, given?: string): string | undefined {
  if (given === undefined) return serverUrl(servers, api.url);
  const { origin, pathname } = new URL(given);
  return pathname !== "/" || given.endsWith("/")
    ? given.replace(/\/$/, "")
    : origin + pathOf(servers);
}

/** The URL of an operation that is not where the others are. With --base-url, only its path may differ. */
export function ownServer(
  shared: Shared,
  { servers }: Operation,
  given?: string,
): string | undefined {
  if (!servers?.length || JSON.stringify(servers) === JSON.stringify(shared.servers))
    return undefined;
  const path = pathOf(servers);
  if (given) return path === pathOf(shared.servers) ? undefined : new URL(given).origin + path;
  const usual = baseUrl(shared);
  const url = serverUrl(servers, shared.api.url ?? usual);
  if (url === undefined) throw new Refusal("its own server has no whole URL. Pass --base-url.");
  return url === usual ? undefined : url;
}
