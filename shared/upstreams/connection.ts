import { systemValue } from "../mask/operation.ts";
import { readSetting } from "../mask/setting.ts";
import type { Need, Setting } from "../mask/setting.ts";
import type { Call, Mask, Slots, SystemArg, Traits } from "../mask/types.ts";
import { MaskError } from "../util/errors.ts";
import { addSecret } from "../util/secrets.ts";

/** workerd sends none, and some APIs refuse a request without one. */
export const USER_AGENT = "toolmask";

/** A fixed value, one from the Worker's environment, or a system argument. */
export type Value = string | Setting | SystemArg;

/** Makes the headers that prove who is calling the upstream. */
export interface Credential {
  /** What it reads, so that masks can list it. */
  readonly values: readonly Value[];
  headers(call: Call): Record<string, string> | Promise<Record<string, string>>;
  readonly needs?: readonly Need[];
  /** It needs the caller's token, which lasts only as long as the request. */
  readonly asCaller?: boolean;
  /** Drops what it has cached, after an upstream answered these headers with 401. */
  forget?(call: Call, sent: Record<string, string>): void;
  /** The same credential for other scopes of the upstream. */
  scoped?(scopes: readonly string[]): Credential;
  /** Stands in for `forget`, where it must see each answer. */
  wrap?(send: typeof fetch, call: Call): typeof fetch;
  /** Changes when the same caller may have become another account of the upstream. */
  accountId?(call: Call): Promise<string>;
  /** What a Worker needs beside it, if each user connects an account of their own. */
  readonly connections?: (masks: readonly Mask[]) => ConnectionsSlot;
}

export interface ConnectionsSlot {
  /** What tells one user from another, beside the caller and the masks' own identity arguments. */
  readonly identity: readonly SystemArg[];
  /** Asks for the accounts that a call lacks, and then for its approval. */
  readonly approve: Slots["approve"];
}

/** How to reach an upstream over HTTP. */
export interface ConnectionOptions {
  /** A service, VPC or mTLS binding to send requests through. */
  binding?: Setting<{ fetch: typeof fetch }>;
  /** Sent with every request. No other inbound header goes upstream. */
  headers?: Readonly<Record<string, Value>>;
  auth?: Credential;
}

export function readValue(value: Value, call: Call): string | undefined {
  if (typeof value === "string") return value;
  if (value.kind !== "system") return readSetting(value, call.env);
  const found = systemValue(value, call) ?? undefined;
  return typeof found === "string" ? found : JSON.stringify(found);
}

/** `scheme` is for an API that wants another word before the token, such as "Bot". */
export function bearer(token: Setting, scheme = "Bearer"): Credential {
  return {
    values: [token],
    headers: (call) => ({ authorization: `${scheme} ${readValue(token, call)}` }),
  };
}

export function basic(user: string | Setting, password: Setting): Credential {
  return {
    values: [user, password],
    headers(call) {
      const pair = new TextEncoder().encode(
        `${readValue(user, call)}:${readValue(password, call)}`,
      );
      const encoded = btoa(String.fromCharCode(...pair));
      addSecret(call.secrets, encoded);
      return { authorization: `Basic ${encoded}` };
    },
  };
}

/** What a connection, and any further values of its upstream, ask of the request and the Worker. */
export function connectionTraits(
  options: ConnectionOptions,
  others: Readonly<Record<string, Value>>,
): Pick<Traits, "system" | "needs" | "stateful"> {
  const system: Record<string, SystemArg> = {};
  const needs: Need[] = [...(options.auth?.needs ?? [])];
  if (options.binding) needs.push(options.binding);
  const credential = (options.auth?.values ?? []).map(
    (value, index) => [`auth${index}`, value] as const,
  );
  for (const [name, value] of [
    ...Object.entries(options.headers ?? {}),
    ...Object.entries(others),
    ...credential,
  ]) {
    if (typeof value === "string") continue;
    if (value.kind !== "system") needs.push(value);
    else system[name in system ? `${name}_` : name] = value;
  }
  return { system, needs, ...(options.auth?.connections && { stateful: true }) };
}

/** All that may choose an account at the upstream. */
export function connectionValues({ binding, headers, auth }: ConnectionOptions): (Value | Need)[] {
  return [
    binding ?? [],
    Object.values(headers ?? {}),
    auth?.values ?? [],
    auth?.needs ?? [],
  ].flat();
}

/** Adds the connection's headers last, so that nothing in a call can replace them. */
export async function connectionHeaders(
  options: ConnectionOptions,
  call: Call,
  headers: Record<string, string>,
): Promise<Record<string, string>> {
  for (const name in options.headers) {
    const value = readValue(options.headers[name]!, call);
    if (value === undefined) delete headers[name.toLowerCase()];
    else headers[name.toLowerCase()] = value;
  }
  headers["user-agent"] ??= USER_AGENT;
  if (options.auth) Object.assign(headers, await options.auth.headers(call));
  for (const name in headers) {
    if (!/[^\t\x20-\x7e]/.test(headers[name]!)) continue;
    const prompt = `The value for ${name} must be one line of ASCII text.`;
    throw new MaskError("input", {}, prompt);
  }
  return headers;
}

/** Its `init.headers` must be what `connectionHeaders` gave. */
export function connectionFetch(options: ConnectionOptions, call: Call): typeof fetch {
  const binding = options.binding && readSetting(options.binding, call.env);
  const send: typeof fetch = binding ? (url, init) => binding.fetch(url, init) : fetch;
  if (options.auth?.wrap) return options.auth.wrap(send, call);
  return options.auth?.forget ? renewingOnce(send, options, call) : send;
}

/** A 401 means that nothing was done, so even a write may go again with a fresh credential. */
function renewingOnce(send: typeof fetch, options: ConnectionOptions, call: Call): typeof fetch {
  let renewed = false;
  return async (url, init) => {
    const response = await send(url, init);
    if (response.status !== 401 || renewed) return response;
    renewed = true;
    const headers = init!.headers as Record<string, string>;
    const sent = { ...headers };
    options.auth!.forget!(call, sent);
    // In place, so that later attempts and redirects carry the fresh one too.
    await connectionHeaders({ auth: options.auth }, call, headers);
    if (Object.keys(headers).every((name) => headers[name] === sent[name])) return response;
    response.body?.cancel().catch(() => {});
    return send(url, init);
  };
}

export function parseUrl(text: string, upstream: string): URL {
  const url = URL.parse(text);
  if (url && /^https?:$/.test(url.protocol) && !url.username && !url.password) return url;
  const detail = `The URL of ${upstream} must start with http:// or https:// and hold no password.`;
  throw new MaskError("config", { detail });
}
