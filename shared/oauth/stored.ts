import { readSetting, secret } from "../mask/setting.ts";
import type { Setting } from "../mask/setting.ts";
import type { Call, SystemArg } from "../mask/types.ts";
import { readValue, USER_AGENT } from "../upstreams/connection.ts";
import type { Credential } from "../upstreams/connection.ts";
import { boundedCache } from "../util/bounded-cache.ts";
import type { Cache } from "../util/bounded-cache.ts";
import { invalid, MaskError } from "../util/errors.ts";
import { readText } from "../util/read-text.ts";
import { TIMEOUT_MS } from "./config.ts";
import { renewable } from "./renewable.ts";

type Store = { fetch: typeof fetch } | { get(key: string): Promise<string | null | undefined> };

export interface StoredOptions {
  /** Chooses the credential: the tenant, for example. */
  by: SystemArg;
  /** Worker secrets whose names start with this. See `secretName`. */
  secrets?: string;
  /** Or a binding: a KV namespace, or a vault that answers `GET /credential?for=<value>`. */
  store?: Setting<Store>;
  /** Sends it bare in this header. Default: `Authorization: Bearer`. */
  header?: string;
  /** How long an answer of `store` is kept. Default: 60,000. */
  cacheMs?: number;
}

const MAX_BYTES = 16_384;

/** No two values share a name: each byte outside `a-z0-9` is written as `_` and two hex digits. */
export function secretName(prefix: string, value: string): string {
  const spelt = Array.from(new TextEncoder().encode(value), (byte) => {
    const character = String.fromCharCode(byte);
    return /[a-z\d]/.test(character) ? character : `_${byte.toString(16).padStart(2, "0")}`;
  });
  // The double line keeps a tenant named "token" away from a secret such as SHOP_TOKEN.
  return `${prefix}__${spelt.join("").toUpperCase()}`;
}

function unknown(detail: string): never {
  const prompt = "This account has no credential for the service. Do not retry; tell the user.";
  throw new MaskError("forbidden", { detail }, prompt);
}

async function lookUp(store: Store, value: string): Promise<string | null | undefined> {
  // A service binding seems to have every method, so `fetch` is what tells the two apart.
  if (!("fetch" in store)) return store.get(value);
  const url = `https://vault.invalid/credential?for=${encodeURIComponent(value)}`;
  const signal = AbortSignal.timeout(TIMEOUT_MS);
  const headers = { "user-agent": USER_AGENT };
  const response = await store.fetch(url, { headers, signal, redirect: "manual" });
  const text = await readText(response, MAX_BYTES);
  if (response.status === 404) return undefined;
  if (response.status !== 200) throw new Error(`HTTP ${response.status}`);
  if (text === undefined) throw new Error(`it sent over ${MAX_BYTES} bytes`);
  return text;
}

/** One credential for each value of a system argument. A value that has none is refused. */
export function storedCredential(options: StoredOptions): Credential {
  const { by, secrets: prefix = "", store, cacheMs = 60_000 } = options;
  const owner = "storedCredential";
  if (by?.kind !== "system" || (by.header && !by.identity))
    invalid(owner, "`by` must be a system argument that is not `harmless`.");
  if (Boolean(prefix) === Boolean(store)) invalid(owner, "set either `secrets` or `store`.");
  if (prefix && !/^[A-Z\d]+(_[A-Z\d]+)*$/.test(prefix))
    invalid(owner, '`secrets` must look like "SHOP_KEY".');

  const caches = new WeakMap<object, Cache<string>>();
  const obtain = async (value: string, { env }: Call): Promise<string> => {
    if (!store) {
      const name = secretName(prefix, value);
      const found = env[name] && readSetting(secret(name), env);
      return (found as string) || unknown(`The secret ${name} is not set.`);
    }
    const found = await lookUp(readSetting(store, env), value).catch((error: unknown) => {
      throw new MaskError("unreachable", { detail: `${store.name}: ${String(error)}` });
    });
    return found?.trim() || unknown(`${store.name} has nothing for ${JSON.stringify(value)}.`);
  };

  const credential = renewable((call) => {
    const key = readValue(by, call);
    if (!key?.isWellFormed()) return unknown("The value that chooses it is empty or not text.");
    const holder = store ? readSetting(store, call.env) : call.env;
    if (!caches.has(holder)) caches.set(holder, boundedCache());
    return {
      cache: caches.get(holder)!,
      key,
      obtain: async () => ({ secret: await obtain(key, call), keepMs: store ? cacheMs : 0 }),
    };
  }, options.header?.toLowerCase());
  return { values: [by], needs: store ? [store] : [], ...credential };
}
