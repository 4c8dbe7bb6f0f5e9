import { idOf } from "../../shared/registry/records.ts";

export { idOf };

const natural = new Intl.Collator("en", { numeric: true });

/** The versions of each name, newest first. */
export function families<One extends { ref: string }>(versions: One[]): Map<string, One[]> {
  const sorted = versions.toSorted(
    (a, b) => natural.compare(idOf(a.ref), idOf(b.ref)) || natural.compare(b.ref, a.ref),
  );
  return Map.groupBy(sorted, ({ ref }) => idOf(ref));
}
