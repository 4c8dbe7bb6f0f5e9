import { follow, Refusal } from "./openapi.ts";
import type { Description, Scheme, Server } from "./openapi.ts";
import type { Operation } from "./operations.ts";
import { literal, object, snake, some, usable, words } from "./text.ts";
import type { Entry } from "./text.ts";

/** The API as a whole: what the drafts of its operations share. */
export interface Upstream {
  api: Description;
  name: string;
  /** The names of the security schemes in use. */
  auth: string[];
  /** The user chose them, so they hold for every operation. */
  forced: boolean;
}

export interface Connection {
  code: string;
  secrets: string[];
  /** The parameters that the credential fills, as "header x-api-key". */
  taken: string[];
}

const STANDARD = new Map<string, Scheme>([
  ["bearer", { type: "http", scheme: "bearer" }],
  ["basic", { type: "http", scheme: "basic" }],
]);

export function apiName(api: Description): string {
  const title = words(String(api.info?.title ?? "").replace(/\(.*|openapi/gi, ""));
  const kept = title.filter((word) => !/^(the|api|rest|http|web|swagger|for|v?\d.*)$/.test(word));
  return kept.slice(0, 2).join("-").slice(0, 30).replace(/-$/, "") || "api";
}

export function readUpstream(
  api: Description,
  all: Operation[],
  options: { api?: string; auth?: string },
): Upstream {
  const base = { api, name: options.api ?? apiName(api) };
  if (options.auth === "none") return { ...base, auth: [], forced: true };
  if (options.auth !== undefined) {
    const known = [...Object.keys(api.components?.securitySchemes ?? {}), ...STANDARD.keys()];
    if (known.includes(options.auth)) return { ...base, auth: [options.auth], forced: true };
    throw new Error(`No security scheme "${options.auth}". Pass one of: ${some(known)}, none.`);
  }
  const best = all.flatMap((operation) => accepted(api, operation).slice(0, 1));
  const groups = [...Map.groupBy(best, String).values()].toSorted((a, b) => b.length - a.length);
  return { ...base, auth: groups[0]?.[0] ?? [], forced: false };
}

function schemeOf(api: Description, name: string): Scheme {
  return follow(api, api.components?.securitySchemes?.[name] ?? STANDARD.get(name) ?? {});
}

/** Lower is better: a token in a header, before a password, before a key that URLs would log. */
function rank({ type, scheme, name = "", in: place }: Scheme): number {
  if (type === "http")
    return /^bearer$/i.test(scheme!) ? 0 : /^basic$/i.test(scheme!) ? 4 : Infinity;
  if (type === "oauth2" || type === "openIdConnect") return 3;
  if (type !== "apiKey" || !usable(name)) return Infinity;
  if (place === "header") return /^authorization$/i.test(name) ? 1 : /sudo|otp/i.test(name) ? 9 : 2;
  return place === "query" ? 5 : place === "cookie" ? 6 : Infinity;
}

function cost(api: Description, names: string[]): number {
  return names.reduce((sum, name) => sum + rank(schemeOf(api, name)), 0);
}

/** The sets of schemes that an operation takes and a draft can send, best first. */
function accepted(api: Description, operation: Operation): string[][] {
  return (operation.security ?? api.security ?? [])
    .map((needed) => Object.keys(needed))
    .filter((names) => names.length > 0 && cost(api, names) < Infinity)
    .toSorted((a, b) => cost(api, a) - cost(api, b));
}

/** The schemes for one operation: the shared ones, if it takes them. */
export function authFor({ api, auth, forced }: Upstream, operation: Operation): string[] {
  const needed = (operation.security ?? api.security ?? []).map((one) => Object.keys(one));
  const options = accepted(api, operation);
  if (forced || options.some((names) => String(names) === String(auth))) return auth;
  if (options[0]) return options[0];
  if (needed.length === 0 || needed.some((names) => names.length === 0)) return auth;
  throw new Refusal(`its security (${some(needed.flat())}) is of no supported kind. See --auth.`);
}

export const variable = (...parts: string[]): string => snake(parts.join(" ")).toUpperCase();

export function connection(upstream: Upstream, auth: string[], urlVariable: string): Connection {
  const secrets: string[] = [];
  const taken: string[] = [];
  const options: Entry[] = [];
  const sent: Record<"headers" | "query", Entry[]> = { headers: [], query: [] };
  for (const key of auth) {
    const scheme = schemeOf(upstream.api, key);
    if (rank(scheme) === Infinity) throw new Refusal(`the scheme ${key} is of no supported kind.`);
    const alone = auth === upstream.auth && auth.length === 1;
    const name = (kind: string): string => variable(upstream.name, alone ? "" : key, kind);
    const secret = (kind: string): string => {
      secrets.push(name(kind));
      return `secret(${literal(name(kind))})`;
    };
    const word = authorizationWord(scheme);
    if (word) {
      const other = /^bearer$/i.test(word) ? "" : `, ${literal(word)}`;
      options.push(["auth", `bearer(${secret("token")}${other})`]);
    } else if (scheme.type === "http") {
      options.push(["auth", `basic(${secret("user")}, ${secret("password")})`]);
    } else if (scheme.in === "query") {
      sent.query.push([scheme.name!, secret("key")]);
      taken.push(`query ${scheme.name}`);
    } else {
      // These secrets hold the header's whole value.
      const header = scheme.in === "cookie" ? "cookie" : scheme.name!.toLowerCase();
      sent.headers.push([header, secret(/^(cookie|authorization)$/.test(header) ? header : "key")]);
      taken.push(scheme.in === "cookie" ? `cookie ${scheme.name}` : `header ${header}`);
    }
  }
  const entries = new Map<string, string | undefined>([
    ["name", literal(upstream.name)],
    ["baseUrl", `env(${literal(urlVariable)})`],
    ...options,
    ...Object.entries(sent).map(([key, list]): Entry => [key, list[0] && object(list)]),
    ["labels", '["private", "untrusted"]'],
  ]);
  return { code: `http(${object([...entries]).replace("{", "{\n")})`, secrets, taken };
}

/** The word before the token. For an API key in `Authorization`, only prose can name it. */
function authorizationWord(scheme: Scheme): string | undefined {
  if (scheme.type !== "apiKey") return /^basic$/i.test(scheme.scheme!) ? undefined : "Bearer";
  if (scheme.in !== "header" || !/^authorization$/i.test(scheme.name!)) return undefined;
  const text = String(scheme.description);
  if (/\bbearer\b/i.test(text)) return "Bearer";
  return /\bbot token\b/i.test(text) ? "Bot" : /["'`](token) ?["'`]/i.exec(text)?.[1];
}

/** The URL of the first server, https before http. A relative one is resolved against `base`. */
export function serverUrl(servers: Server[] = [], base?: string): string | undefined {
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
