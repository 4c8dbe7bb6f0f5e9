import type { CallSource } from "../mask/types.ts";
import type { Count, Failure } from "./types.ts";

export const RETENTION_DAYS = 30;
export const HOUR_MS = 3_600_000;
export const DAY_MS = 24 * HOUR_MS;
/** Stands for the names that are too many, or that do not look like names. */
export const OTHER = "(other)";

/** Sums, such as "calls", and names within a group, such as "error:timeout". They merge by adding. */
export type Counts = Record<string, number>;

/** The groups whose names a model can make up. */
const INVENTED = ["tool", "argument", "swap", "field", "no_field", "invalid"] as const;
export type Group = (typeof INVENTED)[number] | "error" | "ms" | "offered";
export const MAX_NAMES = 64;

/** The counts of one version. An agent's own row has no tool and no version. */
export interface Row {
  agent: string;
  tool: string;
  version: string;
  counts: Counts;
}

/** What an isolate sends to the store. A batch that arrives twice counts once. */
export interface Batch {
  id: string;
  at: number;
  rows: Row[];
  failures: Failure[];
}

/** What the store gives for a period. `steps` has the plain sums by the start of each step. */
export interface Stored {
  rows: (Row & { steps: Record<number, Counts> })[];
  failures: Failure[];
}

declare module "../server/config.ts" {
  interface UsageSlot {
    /** The stored counts, with those that this isolate still holds. */
    read(source: CallSource, period: { since: number; stepMs: number }): Promise<Stored>;
  }
}

export function add(counts: Counts, key: string, amount = 1): void {
  counts[key] = (counts[key] ?? 0) + amount;
}

export function namesIn(counts: Counts, group: Group): Count[] {
  return Object.keys(counts)
    .filter((key) => key.startsWith(`${group}:`))
    .map((key) => ({ name: key.slice(group.length + 1), count: counts[key]! }))
    .sort((a, b) => b.count - a.count);
}

/** Keeps the most frequent names of each group, so that many rare ones cannot crowd those out. */
export function bounded(counts: Counts): Counts {
  if (Object.keys(counts).length <= MAX_NAMES) return counts;
  for (const group of INVENTED) {
    const names = namesIn(counts, group).filter(({ name }) => name !== OTHER);
    for (const { name, count } of names.slice(MAX_NAMES)) {
      delete counts[`${group}:${name}`];
      add(counts, `${group}:${OTHER}`, count);
    }
  }
  return counts;
}

export function addAll(into: Counts, counts: Counts): Counts {
  for (const key in counts) add(into, key, counts[key]);
  return into;
}

/** Times are counted in steps that grow by a fifth. */
export const timeStep = (ms: number): number => Math.ceil(4 * Math.log2(Math.max(ms, 0) + 1));
export const timeOf = (step: number): number => Math.floor(2 ** (step / 4) - 1);
