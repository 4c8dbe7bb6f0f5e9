import { jsonLength } from "../util/json-length.ts";
import { isCursor, isNextLink, isPagingField, moreFlag } from "./cursors.ts";
import { pathText } from "./field-path.ts";
import { admits, isRecord, jsonType } from "./json-schema.ts";
import type { JsonSchema } from "./json-schema.ts";
import { branches, memberBranches } from "./walk.ts";

// Shorter strings are names and ids, which are wrong once cut.
const MIN_TEXT = 200;
// An object with more members is a collection, and is cut like a list.
const MAX_FIELDS = 100;
const MAX_CURSOR = 2000;

/** What is left of a value, and what the model must be told about that. */
export interface Cut<Value = unknown> {
  value: Value;
  losses: string[];
  /** The end of a list or a text is gone, so a cursor beside it would skip that. */
  skips?: "items" | "text";
}

interface Place {
  schemas: JsonSchema[];
  path: (string | number)[];
  root: JsonSchema;
  keepsCursors: boolean;
}

type Member = [key: string | number, value: unknown];

const sizeOf = (value: unknown): number => jsonLength(value);
const isUrl = (value: unknown): boolean =>
  typeof value === "string" && /^https?:\/\/\S*$/.test(value);
// A number that is kept as its digits is an object too.
const isObject = (value: unknown): value is Record<string, unknown> =>
  isRecord(value) && !JSON.isRawJSON(value);

export const cursorLoss = (name?: string): string =>
  `the cursor ${name ? `${name} ` : ""}is left out, as it would skip what was cut`;

function rootPlace(schema: JsonSchema, keepsCursors = false): Place {
  return { schemas: branches(schema, schema), path: [], root: schema, keepsCursors };
}

/** Cuts data to `room` characters of JSON, as far as `schema` allows. */
export function cutData<Data>(
  data: Data,
  schema: JsonSchema,
  room: number,
  keepsCursors = false,
): Cut<Data> {
  return cut(data, room, rootPlace(schema, keepsCursors)) as Cut<Data>;
}

/** Data that stands beside a cut list: with no cursor, and with flags that say that there is more. */
export function withoutCursors(data: unknown, besideList: boolean): Cut {
  const losses: string[] = [];
  return {
    value: isObject(data) ? dropCursors(data, rootPlace({}), besideList, losses) : data,
    losses,
  };
}

export function cutLines(text: string, room: number, name: string): Cut<string> {
  const end = text.lastIndexOf("\n", room);
  const atLine = end > 0 && end >= room / 4;
  const value = atLine ? text.slice(0, end) : text.slice(0, room).replace(/[\uD800-\uDBFF]$/, "");
  const loss = atLine
    ? `${name} has ${countLines(value)} of ${countLines(text)} lines`
    : `${name} has ${value.length} of ${text.length} characters`;
  return { value, losses: [loss], skips: "text" };
}

function countLines(text: string): number {
  let lines = 1;
  for (let at = text.indexOf("\n"); at >= 0; at = text.indexOf("\n", at + 1)) lines++;
  return lines;
}

function inside(place: Place, key: string | number): Place {
  const schemas = memberBranches(place.schemas, key, place.root);
  return { ...place, schemas, path: [...place.path, key] };
}

function cut(value: unknown, room: number, at: Place, size = jsonLength(value, room)): Cut {
  if (size <= room) return { value, losses: [] };
  const place = { ...at, schemas: at.schemas.filter((schema) => admits(schema, jsonType(value))) };
  if (typeof value === "string") return cutString(value, room, place);
  if (Array.isArray(value)) return cutList(value, room, place);
  return isObject(value) ? cutObject(value, room, place) : { value, losses: [] };
}

function cutString(text: string, room: number, { schemas, path }: Place): Cut {
  const formatted = schemas.some((schema) => schema.pattern ?? schema.format ?? schema.enum);
  if (formatted || text.length < MIN_TEXT || isUrl(text)) return { value: text, losses: [] };
  // A cut at a line keeps a quarter at least, and a character may take two units.
  const least = Math.max(0, ...schemas.map((schema) => (schema.minLength ?? 0) * 8));
  let length = Math.max(0, Math.min(text.length, room));
  // Escapes make the JSON longer than the text.
  for (let size; length > least && (size = sizeOf(text.slice(0, length))) > room;) {
    length = Math.floor((length * room) / size);
  }
  length = Math.max(length, least);
  if (length >= text.length) return { value: text, losses: [] };
  return cutLines(text, length, pathText(path) || "the text");
}

/** How many of the first `values` fit whole. */
function fitting<Value>(values: Value[], room: number, size: (value: Value) => number): number {
  let used = 1;
  const count = values.findIndex((value) => (used += size(value) + 1) > room);
  return count < 0 ? values.length : count;
}

function cutList(items: unknown[], room: number, place: Place): Cut {
  const shared = (kept: unknown[]): Cut<unknown[]> => {
    const cuts = share([...kept.entries()], room - kept.length - 1, place);
    return { value: cuts.map(({ value }) => value), losses: cuts.flatMap(({ losses }) => losses) };
  };
  // A list in a list is a row of a table, and needs all of its cells.
  if (typeof place.path.at(-1) === "number" && items.length <= MAX_FIELDS) {
    const row = shared(items);
    if (sizeOf(row.value) <= room) return row;
  }
  const least = Math.max(1, ...place.schemas.map((schema) => schema.minItems ?? 0));
  const count = fitting(items, room, (item) => jsonLength(item, room));
  const { value, losses } =
    count >= least ? { value: items.slice(0, count), losses: [] } : shared(items.slice(0, least));
  if (value.length === items.length) return { value, losses };
  const loss = `${pathText(place.path) || "the list"} has ${value.length} of ${items.length} items`;
  return { value, losses: [loss, ...losses], skips: "items" };
}

function cutObject(whole: Record<string, unknown>, room: number, place: Place): Cut {
  const keys = Object.keys(whole);
  const required = new Set(place.schemas.flatMap((schema) => schema.required ?? []));
  // The required members, and the first others that fit beside them.
  const leading = (size: (key: string) => number): string[] => {
    const needed = keys.filter((key) => required.has(key));
    const others = needed.length === 0 ? keys : keys.filter((key) => !required.has(key));
    const sized = (key: string): number => sizeOf(key) + 1 + size(key);
    const left = room - needed.reduce((sum, key) => sum + sized(key) + 1, 0);
    const count = Math.max(fitting(others, left, sized), needed.length > 0 ? 0 : 1);
    if (needed.length === 0) return others.slice(0, count);
    const kept = new Set([...needed, ...others.slice(0, count)]);
    return keys.filter((key) => kept.has(key));
  };

  let kept = keys.length > MAX_FIELDS ? leading((key) => jsonLength(whole[key], room)) : keys;
  const frame = kept.reduce((size, key) => size + sizeOf(key) + 2, 1);
  const members = kept.map((key): Member => [key, whole[key]]);
  const cuts = new Map(share(members, room - frame, place).map((one, at) => [kept[at]!, one]));
  const assembled = (): Record<string, unknown> =>
    Object.fromEntries(kept.map((key) => [key, cuts.get(key)!.value]));
  if (kept === keys && sizeOf(assembled()) > room)
    kept = leading((key) => sizeOf(cuts.get(key)!.value));

  const losses = kept.flatMap((key) => cuts.get(key)!.losses);
  if (kept.length < keys.length)
    losses.unshift(
      `${pathText(place.path) || "the object"} has ${kept.length} of ${keys.length} members`,
    );
  const inner = kept.map((key) => cuts.get(key)!.skips);
  const lostText = kept.length < keys.length || inner.includes("text");
  const skips = inner.includes("items") ? "items" : lostText ? "text" : undefined;
  const value =
    skips && !place.keepsCursors
      ? dropCursors(assembled(), place, skips === "items", losses)
      : assembled();
  return { value, losses, skips };
}

/** Small members stay whole, and the large ones split what is left. */
function share(members: Member[], total: number, place: Place): Cut[] {
  let room = total;
  const cuts: Cut[] = [];
  // What cannot be cut goes first, so that the others make room for it.
  const bySize = members.map(([key, value], at) => {
    const size = jsonLength(value, Math.max(total, MAX_CURSOR));
    const whole = isUrl(value) || (size < MAX_CURSOR && isCursor(String(key), value, true));
    return { key, value, at, size, whole };
  });
  bySize.sort((a, b) => (a.whole ? 0 : a.size) - (b.whole ? 0 : b.size));
  bySize.forEach(({ key, value, at, size, whole }, index) => {
    const part = whole ? size : Math.floor(room / (members.length - index));
    const left = (cuts[at] = cut(value, part, inside(place, key), size));
    room -= left.value === value ? size : sizeOf(left.value);
  });
  return cuts;
}

function dropCursors(
  data: Record<string, unknown>,
  place: Place,
  besideList: boolean,
  losses: string[],
): object {
  const members = Object.entries(data).flatMap(([key, value]): Member[] => {
    const flag = moreFlag(key, value);
    if (flag !== undefined) return [[key, flag]];
    const member = inside(place, key);
    const required = place.schemas.some((schema) => schema.required?.includes(key));
    const aboutPages = besideList && isPagingField(key);
    if (aboutPages && Array.isArray(value) && value.some(isNextLink)) {
      losses.push(cursorLoss("next"));
      return [[key, value.filter((link) => !isNextLink(link))]];
    }
    if (!isCursor(key, value, besideList) || (required && isObject(value)))
      return [[key, isObject(value) ? dropCursors(value, member, aboutPages, losses) : value]];
    const blank = required ? blankOf(value, member.schemas) : undefined;
    if (required && blank === undefined) {
      losses.push(`the cursor ${key} would skip what was cut, so do not use it`);
      return [[key, value]];
    }
    losses.push(cursorLoss(key));
    return required ? [[key, blank]] : [];
  });
  return Object.fromEntries(members);
}

/** What can stand for a required value that is left out, if its schema allows anything. */
function blankOf(value: unknown, schemas: JsonSchema[]): null | "" | undefined {
  if (schemas.some((schema) => admits(schema, "null"))) return null;
  const anyText = (schema: JsonSchema): boolean =>
    Object.keys(schema).every((keyword) => /^(type|title|description|maxLength)$/.test(keyword));
  return typeof value === "string" && schemas.some(anyText) ? "" : undefined;
}
