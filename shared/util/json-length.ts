/** The length of a value as JSON, or `cap + 1` when it is clearly longer than `cap`. */
export function jsonLength(value: unknown, cap = Infinity): number {
  // Writing out a large value only to measure it would take as much memory again.
  let left = cap;
  const fits = (item: unknown): boolean => {
    if (item === undefined) return true;
    left -= typeof item === "string" ? item.length + 2 : 1;
    if (left < 0 || typeof item !== "object" || item === null || "toJSON" in item) return left >= 0;
    return (Array.isArray(item) ? item : Object.values(item)).every(fits);
  };
  return cap === Infinity || fits(value) ? (JSON.stringify(value)?.length ?? 0) : cap + 1;
}
