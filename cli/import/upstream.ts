import { follow, Refusal, unlessRefused } from "./openapi.ts";
import type { Description, Scheme, Server } from "./openapi.ts";
import type { Operation } from "./operations.ts";
import { forms, itemForms, properties } from "./forms.ts";
import { sharedServers } from "./servers.ts";
import { literal, object, snake, some, usable, words } from "./text.ts";
import type { Entry } from "./text.ts";

/** The API as a whole: what the drafts of its operations share. */
export interface Upstream {
  api: Description;
  name: string;
  servers?: Server[];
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
  /** The token or key that it sends, and the name that its scheme gives to that. */
  key?: { secret: string; name?: string; bearer: boolean; inUrl: boolean };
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
  const base = { api, name: options.api ?? apiName(api), servers: sharedServers(api, all) };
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

/** The paths of the message in the errors that a description has schemas for. */
function errorText(api: Description): string[] {
  const inside = (schema: unknown, depth: number): string[] =>
    [...properties(forms(api, schema))].flatMap(([name, part]) => {
      if (!/^(message|detail|error|errors)$/.test(name)) return [];
      const all = forms(api, part).flatMap((form) => itemForms(api, form));
      if (all.some(({ type }) => type === "string")) return name;
      return depth > 0 ? [] : inside({ anyOf: all }, 1).map((path) => `${name}.${path}`);
    });
  const paths = Object.entries(api.components?.schemas ?? {})
    .filter(([name]) => /^(api_?)?(error|problem)(_?(response|details?|body))?$/i.test(name))
    .flatMap(([, schema]) => unlessRefused(() => inside(schema, 0)) ?? []);
  return [...new Set(paths)];
}

/** `server` is that of an operation that has its own. */
export function connection(
  upstream: Upstream,
  auth: string[],
  server?: { variable: string; url: string },
): Connection {
  let credential: Connection["key"];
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
    const before = secrets.length;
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
    // A password is of no use alone, and these two secrets hold a whole header.
    if (/_(TOKEN|KEY)$/.test(secrets[before]!)) {
      const facts = { bearer: word === "Bearer", inUrl: scheme.in === "query" };
      credential ??= { secret: secrets[before]!, name: scheme.name, ...facts };
    }
  }
  const url = server ? [server.variable, server.url] : [variable(upstream.name, "url")];
  const readable = errorText(upstream.api);
  const entries = new Map<string, string | undefined>([
    ["name", literal(upstream.name)],
    ["baseUrl", `env(${url.map(literal).join(", ")})`],
    ...options,
    ...Object.entries(sent).map(([key, list]): Entry => [key, list[0] && object(list)]),
    ["readable", readable[0] && literal(readable.length > 1 ? readable : readable[0])],
    ["labels", '["private", "untrusted"]'],
  ]);
  return {
    code: `http(${object([...entries]).replace("{", "{\n")})`,
    secrets,
    taken,
    key: credential,
  };
}

/** The word before the token. For an API key in `Authorization`, only prose can name it. */
function authorizationWord(scheme: Scheme): string | undefined {
  if (scheme.type !== "apiKey") return /^basic$/i.test(scheme.scheme!) ? undefined : "Bearer";
  if (scheme.in !== "header" || !/^authorization$/i.test(scheme.name!)) return undefined;
  const text = String(scheme.description);
  if (/\bbearer\b/i.test(text)) return "Bearer";
  return /\bbot token\b/i.test(text) ? "Bot" : /["'`](token) ?["'`]/i.exec(text)?.[1];
}
