import { MaskError } from "./errors.ts";

// Parsed, `{},` takes over ten times its three bytes, so a limit on bytes does not bound memory.
const MAX_VALUES = 2_000_000;
const MAX_CONTAINERS = 400_000;
const MAX_NAMES = 280_000;
// V8 makes a class for each new name, at a few hundred bytes, until an object is wide enough for a table.
const MAX_FIELD_NAMES = 60_000;
const WIDE = 128;
// No shorter text can do harm.
const MIN_COUNTED = 512 * 1024;

const [QUOTE, COMMA, COLON, BRACKET, BACKSLASH, BRACE, END_BRACE] = [34, 44, 58, 91, 92, 123, 125];

/** Throws if JSON text holds too much to parse. */
export function checkJsonSize(text: string): void {
  // Counting inside strings too gives an upper bound, several times as fast.
  const doubtful =
    exceeds(text, "{[", MAX_CONTAINERS) ||
    exceeds(text, ":", MAX_FIELD_NAMES) ||
    exceeds(text, ",", MAX_VALUES);
  if (doubtful && /^\s*[[{]/.test(text)) count(text);
}

function count(text: string): void {
  const names = new Set<number>();
  const outerWidths: number[] = [];
  // Rows repeat their names, and a look here costs far less than one in the set.
  const recent = new Int32Array(256);
  let [values, containers, fieldNames, width, hash] = [0, 0, 0, 0, 0];
  for (let at = 0; at < text.length; at++) {
    let code = text.charCodeAt(at);
    if (code === QUOTE) {
      for (hash = 0; ++at < text.length && (code = text.charCodeAt(at)) !== QUOTE;) {
        if (code === BACKSLASH) at++;
        hash = Math.imul(hash ^ text.charCodeAt(at), 16_777_619);
      }
    } else if (code === COLON) {
      width++;
      if (recent[hash >>> 24] === hash) continue;
      recent[hash >>> 24] = hash;
      const known = names.size;
      if (names.add(hash >> 2).size > MAX_NAMES) throw tooMany(`${MAX_NAMES} different names`);
      if (width <= WIDE && names.size > known && ++fieldNames > MAX_FIELD_NAMES)
        throw tooMany(`${MAX_FIELD_NAMES} different names in small objects`);
    } else if (code === COMMA) {
      if (++values > MAX_VALUES) throw tooMany(`${MAX_VALUES} values`);
    } else if (code === BRACE || code === BRACKET) {
      if (++containers > MAX_CONTAINERS) throw tooMany(`${MAX_CONTAINERS} objects and lists`);
      if (code === BRACKET) continue;
      outerWidths.push(width);
      width = 0;
    } else if (code === END_BRACE) width = outerWidths.pop() ?? 0;
  }
}

function exceeds(text: string, marks: string, limit: number): boolean {
  if (text.length <= Math.max(limit * 2, MIN_COUNTED)) return false;
  let found = 0;
  for (const mark of marks) {
    for (let at = text.indexOf(mark); at >= 0; at = text.indexOf(mark, at + 1))
      if (++found > limit) return true;
  }
  return false;
}

function tooMany(what: string): MaskError {
  const detail = `The JSON holds over ${what}.`;
  return new MaskError("too_large", { detail, uncertain: true }, `${detail} Ask for less.`);
}
