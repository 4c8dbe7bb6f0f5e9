import { MaskError } from "../mask/errors.ts";

// Parsed, `{},` takes over ten times its three bytes, so a limit on bytes does not bound memory.
const MAX_VALUES = 2_000_000;
const MAX_CONTAINERS = 400_000;
// V8 spends a few hundred bytes on each name that it has not met.
const MAX_NAMES = 200_000;

const [QUOTE, COMMA, COLON, BRACKET, BACKSLASH, BRACE] = [34, 44, 58, 91, 92, 123];

/** Throws if JSON text holds too much to parse. */
export function checkJsonSize(text: string): void {
  // Counting inside strings too gives an upper bound, several times as fast.
  const doubtful =
    exceeds(text, "{[", MAX_CONTAINERS) ||
    exceeds(text, ":", MAX_NAMES) ||
    exceeds(text, ",", MAX_VALUES);
  if (doubtful && /^\s*[[{]/.test(text)) count(text);
}

function count(text: string): void {
  const names = new Set<number>();
  let [values, containers, hash] = [0, 0, 0];
  for (let at = 0; at < text.length; at++) {
    let code = text.charCodeAt(at);
    if (code === QUOTE) {
      for (hash = 0; ++at < text.length && (code = text.charCodeAt(at)) !== QUOTE;) {
        if (code === BACKSLASH) at++;
        hash = Math.imul(hash ^ text.charCodeAt(at), 16_777_619);
      }
    } else if (code === COLON) {
      if (names.add(hash >> 2).size > MAX_NAMES) throw tooMany(`${MAX_NAMES} different names`);
    } else if (code === COMMA) {
      if (++values > MAX_VALUES) throw tooMany(`${MAX_VALUES} values`);
    } else if ((code === BRACE || code === BRACKET) && ++containers > MAX_CONTAINERS)
      throw tooMany(`${MAX_CONTAINERS} objects and lists`);
  }
}

function exceeds(text: string, marks: string, limit: number): boolean {
  if (text.length <= limit * 2) return false;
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
