import { MaskError } from "../mask/errors.ts";

// Parsed, `{},` takes over ten times its three bytes, so a limit on bytes does not bound memory.
const MAX_VALUES = 2_000_000;
const MAX_CONTAINERS = 400_000;

const [NEWLINE, QUOTE, COMMA, BACKSLASH, BRACKET, BRACE] = [10, 34, 44, 92, 91, 123];

/** Makes a function that takes JSON text piece by piece, and throws once it is too much to parse. */
export function jsonSizeCheck(): (piece: string) => void {
  const state = { values: 0, containers: 0, quoted: false, escaped: false };
  return (piece) => {
    let { values, containers, quoted, escaped } = state;
    for (let at = 0; at < piece.length; at++) {
      const code = piece.charCodeAt(at);
      if (escaped) escaped = false;
      else if (quoted) {
        if (code === BACKSLASH) escaped = true;
        // No string spans lines, and an event stream has lines that are not JSON.
        else if (code === QUOTE || code === NEWLINE) quoted = false;
      } else if (code === QUOTE) quoted = true;
      else if (code === COMMA) values++;
      else if (code === BRACE || code === BRACKET) containers++;
    }
    Object.assign(state, { values, containers, quoted, escaped });
    if (containers > MAX_CONTAINERS) throw tooMany(`${MAX_CONTAINERS} objects and lists`);
    if (values > MAX_VALUES) throw tooMany(`${MAX_VALUES} values`);
  };
}

/** Throws if JSON text holds too much to parse. */
export function checkJsonSize(text: string): void {
  // Counting inside strings too gives an upper bound, several times as fast.
  const doubtful = exceeds(text, "{[", MAX_CONTAINERS) || exceeds(text, ",", MAX_VALUES);
  if (doubtful && /^\s*[[{]/.test(text)) jsonSizeCheck()(text);
}

function exceeds(text: string, marks: string, limit: number): boolean {
  if (text.length <= limit * 2) return false;
  let count = 0;
  for (const mark of marks) {
    for (let at = text.indexOf(mark); at >= 0; at = text.indexOf(mark, at + 1))
      if (++count > limit) return true;
  }
  return false;
}

function tooMany(what: string): MaskError {
  const detail = `The JSON holds over ${what}.`;
  return new MaskError("too_large", { detail, uncertain: true }, `${detail} Ask for less.`);
}
