import type { Trial } from "./run.ts";

export function grouped(trials: Trial[], ...keys: (keyof Trial)[]): Map<string, Trial[]> {
  return Map.groupBy(trials, (trial) => JSON.stringify(keys.map((key) => trial[key])));
}
