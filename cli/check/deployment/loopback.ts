import type { Finding } from "../../../shared/tooling.ts";
import { findingsAbout, placeOfVars } from "../needs.ts";
import type { Deployment } from "../needs.ts";
import type { LoadedWorker } from "../../project/load.ts";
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

/** Each way in which a Worker would call its own machine. */
export function loopbackFindings(
  worker: LoadedWorker,
  destinations: Destination[],
  { secrets, target }: Deployment,
): Finding[] {
  // Without a target, wrangler.toml also holds the values for `dev`, so a dry run only warns.
  const level = target || secrets ? "error" : "warning";
  return destinations.flatMap(({ value, source, variable }) => {
    const host = loopbackIn(value);
    if (!host) return [];
    const message = `It calls ${host} in ${source}. A deployed Worker cannot reach a loopback address.`;
    const fix = variable
      ? `Set ${variable} in ${placeOfVars(worker, target)}.`
      : "Take its URL from env().";
    return findingsAbout(worker)(level, message, fix, variable);
  });
}
