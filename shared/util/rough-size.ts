/** About the length of a value's JSON, far cheaper than writing it. The truth is at most 6 times this. */
export function roughSize(value: unknown): number {
  if (typeof value === "string") return value.length + 3;
  if (typeof value !== "object" || value === null) return 5;
  if (!Array.isArray(value)) return JSON.stringify(value).length + 1;
  let size = 2;
  // Rows hold mostly text and numbers, and a call for each costs more than the sum.
  for (const item of value)
    size +=
      typeof item === "string" ? item.length + 3 : typeof item === "number" ? 5 : roughSize(item);
  return size;
}
