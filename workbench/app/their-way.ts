import { merge } from "../../shared/registry/merge.ts";
import type { Conflict } from "../../shared/registry/records.ts";

/** A conflict settled for the other editor. A text keeps the lines that only this editor changed. */
export function theirWay({ path, base, mine, theirs }: Conflict): unknown {
  return typeof theirs === "string" ? merge([base, theirs, mine], path).merged : theirs;
}
