import type { Destination } from "./destinations.ts";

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
export function loopbacks(destinations: Destination[], place: string): string[] {
  return destinations.flatMap(({ value, source, variable }) => {
    const host = loopbackIn(value);
    if (!host) return [];
    const fix = variable ? `Set ${variable} in ${place}.` : "Take its URL from env().";
    return `calls ${host} in ${source}. ${fix} A deployed Worker cannot reach a loopback address.`;
  });
}
