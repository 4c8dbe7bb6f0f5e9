import { isDeepStrictEqual } from "node:util";
import { isRecord } from "../../shared/tooling.ts";

export interface Difference {
  path: string[];
  before: unknown;
  after: unknown;
  /** A call or a result that fits the pinned tool may no longer work. */
  breaking: boolean;
}

const WORDS = new Set(
  "title description examples example default deprecated $comment $schema $id".split(" "),
);
const NAMED = new Set(["properties", "patternProperties", "$defs", "definitions"]);
const SETS = new Set(["enum", "required", "type"]);
const LISTS = new Set(["anyOf", "oneOf", "allOf", "prefixItems"]);

/** The keyword that a path in a schema ends in or under. For a name, the keyword that lists it. */
function keywordOf(path: string[]): { keyword: string; isName: boolean } {
  let keyword = "";
  let isName = false;
  for (const part of path) {
    if (WORDS.has(keyword) || keyword.startsWith("x-")) break;
    isName = !isName && NAMED.has(keyword);
    if (!isName) keyword = part;
  }
  return { keyword, isName };
}

function covers(all: unknown, some: unknown): boolean {
  const known = new Set([all].flat().map((value) => JSON.stringify(value)));
  return [some].flat().every((value) => known.has(JSON.stringify(value)));
}

/** Whether `wide` admits all that `narrow` does, as far as one keyword shows. */
function admitsAll(keyword: string, wide: unknown, narrow: unknown): boolean {
  if (wide === undefined || (keyword === "additionalProperties" && wide === true)) return true;
  if (keyword === "required") return covers(narrow ?? [], wide);
  if (narrow === undefined) return false;
  if (keyword === "enum" || keyword === "type" || keyword === "anyOf") return covers(wide, narrow);
  if (/^(max|exclusiveMax)/.test(keyword)) return Number(wide) >= Number(narrow);
  return /^(min|exclusiveMin)/.test(keyword) && Number(wide) <= Number(narrow);
}

function breaks([field, ...path]: string[], before: unknown, after: unknown): boolean {
  if (field === "annotations") {
    if (path.length === 0) return isRecord(before) && before.readOnlyHint === true;
    return path[0] === "readOnlyHint" && before === true;
  }
  if (field === "execution") return after !== undefined;
  if (field !== "inputSchema" && field !== "outputSchema") return false;
  if (path.length === 0) return after === undefined;
  const { keyword, isName } = keywordOf(path);
  // The server refuses a call that lacks this header.
  if (keyword === "x-mcp-header" && !isName) return after !== undefined;
  if (WORDS.has(keyword) || keyword.startsWith("x-")) return false;
  if (isName || NAMED.has(keyword)) return before !== undefined;
  return field === "inputSchema"
    ? !admitsAll(keyword, after, before)
    : !admitsAll(keyword, before, after);
}

function own(value: object, key: string): unknown {
  return Object.hasOwn(value, key) ? (value as Record<string, unknown>)[key] : undefined;
}

/** Where two definitions of a tool differ. The order of keys and of sets does not count. */
export function compare(before: unknown, after: unknown, path: string[] = []): Difference[] {
  const last = path.at(-1) ?? "";
  const lists = Array.isArray(before) && Array.isArray(after);
  if (lists && SETS.has(last) && covers(before, after) && covers(after, before)) return [];
  if (last === "required" && [before, after].every((side) => covers([], side ?? []))) return [];
  const aligned = lists && LISTS.has(last) && before.length === after.length;
  if (aligned || (isRecord(before) && isRecord(after))) {
    const keys = new Set([...Object.keys(before), ...Object.keys(after)]);
    return [...keys].flatMap((key) => compare(own(before, key), own(after, key), [...path, key]));
  }
  if (isDeepStrictEqual(before, after)) return [];
  return [{ path, before, after, breaking: breaks(path, before, after) }];
}
