import { everyMember } from "./json.ts";

/** Data of this many characters is not held in memory a second time. */
export const HUGE = 1_000_000;

/** Whether a value's JSON is clearly longer than `cap`, without the memory that writing it takes. */
export function isLongerThan(value: unknown, cap: number): boolean {
  let left = cap;
  const fits = (item: unknown): boolean => {
    if (item === undefined) return true;
    left -= typeof item === "string" ? item.length + 2 : 1;
    if (left < 0 || typeof item !== "object" || item === null || "toJSON" in item) return left >= 0;
    return everyMember(item, fits);
  };
  return !fits(value);
}

/** The length of a value as JSON, or `cap + 1` when it is clearly longer than `cap`. */
export function jsonLength(value: unknown, cap?: number): number {
  if (cap !== undefined && isLongerThan(value, cap)) return cap + 1;
  return JSON.stringify(value)?.length ?? 0;
}
