import type { Call } from "../mask/types.ts";
import type { Credential } from "../upstreams/connection.ts";
import type { Cache } from "../util/bounded-cache.ts";
import { addSecret } from "../util/secrets.ts";

export interface Obtained {
  secret: string;
  keepMs: number;
}

/** Where one call's secret is cached, and how to get it afresh. */
export interface Source {
  cache: Cache<string>;
  key: string;
  obtain: () => Promise<Obtained>;
}

/** A secret that is fetched, cached, and fetched again once an upstream refuses it. */
export function renewable(
  sourceOf: (call: Call) => Source,
  header = "authorization",
): Pick<Credential, "headers" | "forget"> {
  const headerValue = (secret: string): string =>
    header === "authorization" ? `Bearer ${secret}` : secret;
  // The parallel operations of one call share a fetch. Separate requests cannot, in workerd.
  const pending = new WeakMap<Call, Map<string, Promise<string>>>();

  const fetchOnce = (call: Call, { cache, key, obtain }: Source): Promise<string> => {
    const own = pending.get(call) ?? new Map<string, Promise<string>>();
    const work =
      own.get(key) ??
      obtain()
        .then(({ secret, keepMs }) => (cache.set(key, secret, Date.now() + keepMs), secret))
        .finally(() => own.delete(key));
    pending.set(call, own.set(key, work));
    return work;
  };

  return {
    async headers(call) {
      const source = sourceOf(call);
      const secret = source.cache.get(source.key) ?? (await fetchOnce(call, source));
      addSecret(call.secrets, secret);
      return { [header]: headerValue(secret) };
    },
    forget(call, sent) {
      const { cache, key } = sourceOf(call);
      // Another call may have renewed it already.
      if (sent[header] === headerValue(cache.get(key) ?? "")) cache.delete(key);
    },
  };
}
