import { MaskError } from "../util/errors.ts";
import { isLongInteger, looksRounded, mayRound, parseExact, parseJson } from "../util/json.ts";
import { admits, isRecord, jsonType } from "./json-schema.ts";
import type { JsonSchema } from "./json-schema.ts";
import type { Problem } from "./shape.ts";
import { branches, memberBranches } from "./walk.ts";

const MAX_DEPTH = 64;
// A call holds its arguments, and copies of them, for as long as it runs.
const MAX_VALUES = 100_000;
const MAX_PROBLEMS = 100;

type Path = (string | number)[];

interface Walk {
  root: JsonSchema;
  problems: Problem[];
  values: number;
}

/**
 * Undoes the slips that models make, where the schema leaves one reading, and reports what
 * validation would miss: unknown names, rounded integers and deep nesting.
 */
export function repair(value: unknown, root: JsonSchema): { value: unknown; problems: Problem[] } {
  const walk: Walk = { root, problems: [], values: 0 };
  return { value: visit(value, branches(root, root), [], walk), problems: walk.problems };
}

function visit(given: unknown, options: JsonSchema[], path: Path, walk: Walk): unknown {
  if (++walk.values > MAX_VALUES) {
    throw new MaskError(
      "input",
      {},
      `The arguments hold over ${MAX_VALUES} values. Send less at a time.`,
    );
  }
  const value = admitted(given, options) ? given : convert(given, options);
  if (typeof value === "number" && isInexact(value, given, options))
    report(walk, path, "too large to be exact as a number");
  if (typeof value !== "object" || value === null) return value;
  if (path.length >= MAX_DEPTH) {
    report(walk, path.slice(0, 1), `nested over ${MAX_DEPTH} deep`);
    return undefined;
  }
  const fitting = options.filter((option) => admits(option, jsonType(value)));
  if (fitting.length === 0) {
    // valibot would take an array for an object.
    if (admitted({}, options)) report(walk, path, "must be an object, not an array");
    return value;
  }
  if (isRecord(value)) return visitObject(value, fitting, path, walk);
  const items = value as unknown[];
  // valibot would drop what a tuple has too many of.
  if (
    fitting.every(({ prefixItems, maxItems }) => prefixItems && items.length > Number(maxItems))
  ) {
    report(walk, path, `must have ${Number(fitting[0]!.maxItems)} items`);
  }
  return items.map((item, index) =>
    visit(item, memberBranches(fitting, index, walk.root), [...path, index], walk),
  );
}

function report({ problems }: Walk, path: Path, message: string): void {
  if (problems.length < MAX_PROBLEMS) problems.push({ path, message });
}

function isInexact(value: number, given: unknown, options: JsonSchema[]): boolean {
  if (Math.abs(value) <= Number.MAX_SAFE_INTEGER) return false;
  if (!Number.isFinite(value)) return !Number.isNaN(value);
  if (typeof given === "string" && isLongInteger(value, given.trim())) return true;
  const counts = options.every(({ type }) => type === "integer");
  return looksRounded(value, counts ? Infinity : undefined);
}

/** Models send `null` or `""` for an argument that they mean to leave out. */
function meansNone(value: unknown, options: JsonSchema[]): boolean {
  if (value === null) return !admitted(null, options);
  const takesEmpty = (option: JsonSchema): boolean =>
    admits(option, "string") && (option.const ?? "") === "" && (option.enum?.includes("") ?? true);
  return value === "" && !options.some(takesEmpty);
}

function visitObject(
  value: Record<string, unknown>,
  options: JsonSchema[],
  path: Path,
  walk: Walk,
): unknown {
  const tagged = options.length > 1 ? options.filter((option) => tagsMatch(option, value)) : [];
  const parents = tagged.length > 0 ? tagged : options;
  const kept: Record<string, unknown> = {};
  const unknown: string[] = [];
  for (const key of Object.keys(value)) {
    const item = value[key];
    const members = memberBranches(parents, key, walk.root);
    if (members.length === 0 || droppedName(key, parents)) unknown.push(key);
    else if (item === undefined) continue;
    else if (!meansNone(item, members) || requires(parents, key)) {
      kept[key] = visit(item, members, [...path, key], walk);
    }
  }
  if (unknown.length > 0) report(walk, path, unknownMessage(unknown, parents));
  return kept;
}

function unknownMessage(unknown: string[], parents: JsonSchema[]): string {
  const names = new Set(parents.flatMap((parent) => Object.keys(parent.properties ?? {})));
  const listed = unknown.slice(0, 20).map((name) => JSON.stringify(name.slice(0, 64)));
  const known = names.size ? `The arguments are: ${[...names].join(", ")}` : "There are none";
  return `unknown argument ${listed.join(", ")}. ${known}.`;
}

/** valibot's records leave these out without a word. */
function droppedName(key: string, parents: JsonSchema[]): boolean {
  if (key === "__proto__") return true;
  const special = key === "prototype" || key === "constructor";
  return special && !parents.some((parent) => Object.hasOwn(parent.properties ?? {}, key));
}

function requires(parents: JsonSchema[], key: string): boolean {
  return parents.every((parent) => parent.required?.includes(key));
}

function tagsMatch(option: JsonSchema, value: Record<string, unknown>): boolean {
  return Object.entries(option.properties ?? {}).every(
    ([key, member]) => typeof member.const !== "string" || member.const === value[key],
  );
}

function admitted(value: unknown, options: JsonSchema[]): boolean {
  const type = jsonType(value);
  return options.some((option) => admits(option, type));
}

function convert(value: unknown, options: JsonSchema[]): unknown {
  const reading =
    typeof value === "string"
      ? readJson(value)
      : Number.isSafeInteger(value)
        ? String(value)
        : undefined;
  return reading !== undefined && admitted(reading, options) ? reading : value;
}

function readJson(text: string): unknown {
  const value = parseJson(text);
  return typeof value === "object" && mayRound(text) ? parseExact(text) : value;
}
