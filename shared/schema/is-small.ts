import { everyMember } from "../util/json.ts";

// Finding every problem takes memory for each one, and time that multiplies with each level of a
// recursive union.
const SMALL = { values: 1000, depth: 10 };

/** Whether a validator can afford to find every problem in a value. Otherwise it stops at the first. */
export function isSmall(value: unknown): boolean {
  let left = SMALL.values;
  const fits = (item: unknown, depth: number): boolean => {
    if (--left < 0) return false;
    if (typeof item !== "object" || item === null) return true;
    if (depth === SMALL.depth) return false;
    return everyMember(item, (one) => fits(one, depth + 1));
  };
  return fits(value, 0);
}
