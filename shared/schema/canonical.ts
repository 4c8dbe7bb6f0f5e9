import { isRecord } from "./json-schema.ts";

/** JSON in which the order of keys, and of `required`, makes no difference. Stored digests rest on it. */
export function canonical(value: unknown): string {
  return JSON.stringify(value, (key, one: unknown) => {
    if (key === "required" && Array.isArray(one)) return (one as string[]).toSorted();
    if (!isRecord(one)) return one;
    return Object.fromEntries(Object.entries(one).sort(([a], [b]) => (a < b ? -1 : 1)));
  });
}
