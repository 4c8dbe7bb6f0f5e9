/** Joins expressions as a balanced tree, since D1 allows a depth of only 100. */
export function joined(parts: readonly string[], operator: "or" | "+"): string {
  if (parts.length < 2) return parts[0] ?? "0";
  const half = parts.length >> 1;
  return `(${joined(parts.slice(0, half), operator)} ${operator} ${joined(parts.slice(half), operator)})`;
}
