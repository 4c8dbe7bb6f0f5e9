import { canonical } from "./canonical.ts";
import { isRecord } from "./json-schema.ts";

export interface Difference {
  path: (string | number)[];
  before: unknown;
  after: unknown;
  /** A call or a result that fits the earlier definition of a tool may no longer work. */
  breaking: boolean;
}

const WORDS = new Set(
  "title description examples example default deprecated $comment $schema $id".split(" "),
);
const NAMED = new Set(["properties", "patternProperties", "$defs", "definitions"]);
const SETS = new Set(["enum", "required", "type"]);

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
  const known = new Set([all].flat().map(canonical));
  return [some].flat().every((value) => known.has(canonical(value)));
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
  if (field === "name") return true;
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

function own(value: unknown, key: string | number): unknown {
  return Object.hasOwn(value as object, key) ? (value as Record<string, unknown>)[key] : undefined;
}

/** The keys under which two values are compared part by part, unless they are compared whole. */
function keysOf(before: unknown, after: unknown): (string | number)[] | undefined {
  if (isRecord(before) && isRecord(after)) return Object.keys({ ...before, ...after });
  if (!Array.isArray(before) || !Array.isArray(after)) return undefined;
  return before.length === after.length && before.some(isRecord) ? [...before.keys()] : undefined;
}

/**
 * Where two definitions of a tool differ, or two records that hold such definitions under `tool`.
 * The order of keys and of sets does not count.
 */
export function differences(before: object, after: object): Difference[] {
  const visit = (
    was: unknown,
    now: unknown,
    path: Difference["path"],
    toolAt: number,
  ): Difference[] => {
    const last = String(path.at(-1));
    const isSet = SETS.has(last) && Array.isArray(was) && Array.isArray(now);
    if (isSet && covers(was, now) && covers(now, was)) return [];
    if (last === "required" && [was, now].every((side) => covers([], side ?? []))) return [];
    const keys = isSet ? undefined : keysOf(was, now);
    if (keys) {
      const isTool = toolAt === 0 && last === "tool" && own(was, "inputSchema") !== undefined;
      return keys.flatMap((key) =>
        visit(own(was, key), own(now, key), [...path, key], isTool ? path.length : toolAt),
      );
    }
    if (canonical(was) === canonical(now)) return [];
    const breaking = breaks(path.slice(toolAt).map(String), was, now);
    return [{ path, before: was, after: now, breaking }];
  };
  return visit(before, after, [], 0);
}
