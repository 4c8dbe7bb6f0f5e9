import {
  admits,
  branches,
  isRecord,
  jsonType,
  memberBranches,
  pathText,
} from "../schema/json-schema.ts";
import type { JsonSchema } from "../schema/json-schema.ts";
import { holdsRounded, parseJson } from "../util/json.ts";

// Shorter strings are names and ids, which are wrong once cut.
const MIN_TEXT = 200;

interface Place {
  schemas: JsonSchema[];
  path: (string | number)[];
  root: JsonSchema;
  cuts: string[];
}

const sizeOf = (value: unknown): number => JSON.stringify(value)?.length ?? 0;
const isUrl = (value: unknown): boolean =>
  typeof value === "string" && /^https?:\/\/\S*$/.test(value);

/** Cuts lists at items and text at lines, as far as `schema` allows, to `room` characters of JSON. */
export function cutData<Data>(data: Data, schema: JsonSchema, room: number, cuts: string[]): Data {
  return cut(data, room, {
    schemas: branches(schema, schema),
    path: [],
    root: schema,
    cuts,
  }) as Data;
}

/** Cuts text at lines; text that is JSON stays JSON. */
export function cutText(text: string, room: number, cuts: string[]): string {
  if (text.length <= room) return text;
  const data = parseJson(text);
  // Writing it out again would round a long integer.
  if (typeof data === "object" && !holdsRounded(data)) {
    const dataCuts: string[] = [];
    const json = JSON.stringify(cutData(data, {}, room, dataCuts));
    if (json.length <= room) {
      cuts.push(...(dataCuts.length > 0 ? dataCuts : ["white space"]));
      return json;
    }
  }
  return cutLines(text, room, "the text", cuts);
}

function cutLines(text: string, room: number, name: string, cuts: string[]): string {
  const end = text.lastIndexOf("\n", room);
  if (end > 0 && end >= room / 4) {
    const kept = text.slice(0, end);
    cuts.push(`${name} has ${kept.split("\n").length} of ${text.split("\n").length} lines`);
    return kept;
  }
  const kept = text.slice(0, room).replace(/[\uD800-\uDBFF]$/, "");
  cuts.push(`${name} has ${kept.length} of ${text.length} characters`);
  return kept;
}

function cut(value: unknown, room: number, at: Place, size = sizeOf(value)): unknown {
  if (size <= room) return value;
  const place = { ...at, schemas: at.schemas.filter((schema) => admits(schema, jsonType(value))) };
  if (typeof value === "string") return cutString(value, room, place);
  if (Array.isArray(value)) return cutList(value, room, place);
  return isRecord(value) ? cutObject(value, room, place) : value;
}

function cutString(text: string, room: number, { schemas, path, cuts }: Place): string {
  const formatted = schemas.some((schema) => schema.pattern ?? schema.format ?? schema.enum);
  if (formatted || text.length < MIN_TEXT || isUrl(text)) return text;
  // A cut at a line keeps a quarter at least, and a character may take two units.
  const least = Math.max(0, ...schemas.map((schema) => (schema.minLength ?? 0) * 8));
  let length = Math.min(text.length, room);
  // Escapes make the JSON longer than the text.
  for (let size; length > least && (size = sizeOf(text.slice(0, length))) > room;) {
    length = Math.floor((length * room) / size);
  }
  length = Math.max(length, least);
  return length >= text.length ? text : cutLines(text, length, pathText(path), cuts);
}

function cutList(items: unknown[], room: number, place: Place): unknown[] {
  let count = 0;
  let used = 1;
  for (const item of items) {
    used += sizeOf(item) + 1;
    if (used > room) break;
    count++;
  }
  const least = Math.max(1, ...place.schemas.map((schema) => schema.minItems ?? 0));
  const kept = items.slice(0, Math.max(count, least));
  if (kept.length < items.length) {
    place.cuts.push(
      `${pathText(place.path) || "the list"} has ${kept.length} of ${items.length} items`,
    );
  }
  if (count >= least) return kept;
  return share([...kept.entries()], room - kept.length - 1, place).map(([, item]) => item);
}

function cutObject(value: Record<string, unknown>, room: number, place: Place): unknown {
  const entries = Object.entries(value);
  const frame = entries.reduce((size, [key]) => size + sizeOf(key) + 2, 1);
  return Object.fromEntries(share(entries, room - frame, place));
}

/** Small members stay whole, and the large ones split what is left. */
function share<Key extends string | number>(
  entries: [Key, unknown][],
  total: number,
  place: Place,
): [Key, unknown][] {
  let room = total;
  // What cannot be cut goes first, so that the others make room for it.
  const bySize = entries.map((entry) => {
    const size = sizeOf(entry[1]);
    return { entry, size, rank: isUrl(entry[1]) ? 0 : size };
  });
  bySize.sort((a, b) => a.rank - b.rank);
  bySize.forEach(({ entry, size }, index) => {
    const [key, value] = entry;
    const schemas = memberBranches(place.schemas, key, place.root);
    const part = Math.floor(room / (entries.length - index));
    entry[1] = cut(value, part, { ...place, schemas, path: [...place.path, key] }, size);
    room -= sizeOf(entry[1]);
  });
  return entries;
}
