import type { Served, Setting } from "../../../shared/tooling.ts";

/** A value that may name a host for a Worker to call. */
export interface Destination {
  value: unknown;
  /** Where the value is written, in words. */
  source: string;
  /** Unset for a literal in the code. */
  variable?: string;
  /** It is an upstream's own URL, so it is certainly called. */
  upstream: boolean;
}

/** A Worker's literal URLs, variables and fallbacks, except those that a binding carries. */
export function destinations(
  served: Served["toolmask"] | undefined,
  vars: Record<string, unknown>,
): Destination[] {
  const found: Destination[] = [];
  const settings: Setting<unknown>[] = [...(served?.needs ?? [])];
  const carried = new Set<string>();
  const direct = new Set<string>();
  const upstreams = new Set<string>();
  for (const operation of served?.masks.flatMap((mask) => mask.operations) ?? []) {
    const { url, binding, auth } = operation.route ?? {};
    // A binding carries the upstream's requests, but not those for its credential.
    if (typeof url === "object") (binding ? carried : upstreams).add(url.name);
    for (const value of [...(binding || !url ? [] : [url]), ...(auth?.values ?? [])]) {
      if (typeof value === "string") {
        const upstream = !binding && value === url;
        found.push({ value, source: `upstream ${operation.upstream}`, upstream });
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
    if (carried.has(name) && !direct.has(name)) continue;
    found.push({ value, source: `${how} ${name}`, variable: name, upstream: upstreams.has(name) });
  }
  return found;
}
