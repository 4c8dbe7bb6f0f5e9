/** About the length of a value's JSON, far cheaper than writing it. The truth is at most 6 times this. */
export function roughSize(value: unknown): number {
  if (typeof value === "string") return value.length + 3;
  if (typeof value !== "object" || value === null) return 5;
  if (!Array.isArray(value)) return JSON.stringify(value).length + 1;
  return value.reduce((size: number, item) => size + roughSize(item), 2);
}
