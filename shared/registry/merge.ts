import { diffArrays } from "diff";
import { canonical } from "../schema/canonical.ts";
import { isRecord } from "../schema/json-schema.ts";
import type { Conflict } from "./records.ts";

// Comparing takes time by the square of this. Past it, a text counts as rewritten whole.
export const MAX_EDITS = 2000;

/** What both editors started from, and what each made of it. */
export type Sides<Value> = [base: Value, mine: Value, theirs: Value];

/** `merged` holds the changes of both sides, and mine wherever they conflict. */
export interface Merged<Value> {
  merged: Value;
  conflicts: Conflict[];
}

export const same = (one: unknown, other: unknown): boolean => canonical(one) === canonical(other);

export function mapSides<From, To>(sides: Sides<From>, change: (side: From) => To): Sides<To> {
  return sides.map((side) => change(side)) as Sides<To>;
}

function settled<Value>(
  merged: Value,
  clash: boolean,
  path: string[],
  [base, mine, theirs]: Sides<unknown>,
): Merged<Value> {
  return { merged, conflicts: clash ? [{ path, base, mine, theirs }] : [] };
}

/** Lines that stand in place of the base's from `start` up to `end`. */
interface Hunk {
  start: number;
  end: number;
  lines: string[];
}

function hunksOf(base: string[], lines: string[]): Hunk[] {
  const parts = diffArrays(base, lines, { maxEditLength: MAX_EDITS });
  if (!parts) return [{ start: 0, end: base.length, lines }];
  const hunks: Hunk[] = [];
  let at = 0;
  for (const { added, removed, value } of parts) {
    if ((added || removed) && hunks.at(-1)?.end !== at)
      hunks.push({ start: at, end: at, lines: [] });
    if (added) hunks.at(-1)!.lines.push(...value);
    else at += value.length;
    if (removed) hunks.at(-1)!.end = at;
  }
  return hunks;
}

function overlap(one: Hunk, other: Hunk): boolean {
  const samePlace = one.start === other.start && one.end === other.end;
  return samePlace || (one.start < other.end && other.start < one.end);
}

function mergeText(sides: Sides<string>, path: string[]): Merged<string> {
  const [base, ...edited] = mapSides(sides, (text) => text.split(/\r?\n/));
  const [mine, theirs] = [hunksOf(base, edited[0]), hunksOf(base, edited[1])];
  const apart = theirs.filter((hunk) => !mine.some((own) => overlap(own, hunk)));
  const clash = theirs.some((hunk) => mine.some((own) => overlap(own, hunk) && !same(own, hunk)));
  const lastFirst = [...mine, ...apart].sort((a, b) => b.start - a.start || b.end - a.end);
  for (const { start, end, lines } of lastFirst) base.splice(start, end - start, ...lines);
  return settled(base.join("\n"), clash, path, sides);
}

/** Whether the items that two lists share stand in another order. */
export function isReordered(one: string[], other: string[]): boolean {
  const shared = new Set(one).intersection(new Set(other));
  const kept = (list: string[]): string[] => list.filter((item) => shared.has(item));
  return !same(kept(one), kept(other));
}

/** All the items of both sides, in the order of the side that changed it. */
export function mergeOrder(sides: Sides<string[]>, path: string[]): Merged<string[]> {
  const [base, mine, theirs] = sides;
  const moved = isReordered(base, mine);
  const [merged, other] = moved ? [[...mine], theirs] : [[...theirs], mine];
  for (const [at, item] of other.entries())
    if (!merged.includes(item)) merged.splice(merged.indexOf(other[at - 1]!) + 1, 0, item);
  const clash = moved && isReordered(base, theirs) && isReordered(mine, theirs);
  return settled(merged, clash, path, sides);
}

const SETS = new Set(["callers", "scopes", "pick", "only", "show", "sections", "keep"]);
// Half of one value and half of another would be a value that nobody chose.
const WHOLE = new Set(["fixed", "default"]);

/** Merges two edits of JSON: objects by member, text by line, and lists of names by name. */
export function merge<Value>(sides: Sides<Value>, path?: string[]): Merged<Value>;
export function merge(sides: Sides<unknown>, path: string[] = []): Merged<unknown> {
  const [base, mine, theirs] = sides;
  if (same(base, mine)) return { merged: theirs, conflicts: [] };
  if (same(base, theirs) || same(mine, theirs)) return { merged: mine, conflicts: [] };
  const key = path.at(-1) ?? "";
  if (WHOLE.has(key)) return settled(mine, true, path, sides);
  if (sides.every((side) => typeof side === "string"))
    return mergeText(sides as Sides<string>, path);
  if (SETS.has(key) && sides.every(Array.isArray)) {
    const [was, ...now] = sides as Sides<string[]>;
    const kept = (item: string): boolean =>
      !was.includes(item) || now.every((side) => side.includes(item));
    return { merged: mergeOrder([was, ...now], path).merged.filter(kept), conflicts: [] };
  }
  if (!isRecord(mine) || !isRecord(theirs) || !isRecord(base ?? {}))
    return settled(mine, true, path, sides);
  const members = mapSides(sides, (side) => new Map(Object.entries(side ?? {})));
  const parts = Object.keys({ ...theirs, ...mine }).map((name) => {
    const values = mapSides(members, (side): unknown => side.get(name));
    return { name, ...merge(values, [...path, name]) };
  });
  const present = parts.filter(({ merged }) => merged !== undefined);
  return {
    merged: Object.fromEntries(present.map(({ name, merged }) => [name, merged])),
    conflicts: parts.flatMap(({ conflicts }) => conflicts),
  };
}
