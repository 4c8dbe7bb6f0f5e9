import type { Served, Setting } from "../../shared/index.ts";

// URL has already turned other spellings, such as 127.1 and 0x7f000001, into these.
const LOOPBACK =
  /^((.+\.)?localhost\.?|127(\.\d+){3}|0\.0\.0\.0|\[::1?\]|\[::ffff:7f[\da-f]{2}:[\da-f]+\])(:\d+)?$/i;

/** The loopback host that a value names, as a URL or alone, at any depth. */
export function loopbackIn(value: unknown): string | undefined {
  if (typeof value === "object" && value !== null) {
    return Object.values(value).map(loopbackIn).find(Boolean);
  }
  if (typeof value !== "string") return undefined;
  const text = value.trim();
  const host = URL.parse(text)?.host || (text === "::1" ? "[::1]" : text.split("/")[0]!);
  return LOOPBACK.test(host) ? host : undefined;
}

/** Each way in which a Worker would call its own machine. `place` is where to set variables. */
export function loopbacks(
  site: Served["toolmask"] | undefined,
  vars: Record<string, unknown>,
  place: string,
): string[] {
  const found = new Set<string>();
  const settings: Setting<unknown>[] = [...(site?.needs ?? [])];
  const carried = new Set<string>();
  const direct = new Set<string>();
  for (const operation of site?.masks.flatMap((mask) => mask.operations) ?? []) {
    const { url, binding, auth } = operation.route ?? {};
    // A binding carries the upstream's requests, but not those for its credential.
    if (binding && typeof url === "object") carried.add(url.name);
    for (const value of [...(binding || !url ? [] : [url]), ...(auth?.values ?? [])]) {
      if (typeof value === "string") {
        const host = loopbackIn(value);
        if (host)
          found.add(`calls ${host} in upstream ${operation.upstream}. Take its URL from env().`);
      } else if (value.kind !== "system") {
        direct.add(value.name);
        settings.push(value);
      }
    }
  }
  const unset = settings.filter(({ name }) => (vars[name] ?? "") === "");
  for (const [name, value, how] of [
    ...Object.entries(vars).map(([name, value]) => [name, value, "variable"] as const),
    ...unset.map(({ name, fallback }) => [name, fallback, "the fallback of"] as const),
  ]) {
    const host = loopbackIn(value);
    if (!host || (carried.has(name) && !direct.has(name))) continue;
    found.add(`calls ${host} in ${how} ${name}. Set ${name} in ${place}.`);
  }
  return [...found].map((text) => `${text} A deployed Worker cannot reach a loopback address.`);
}
