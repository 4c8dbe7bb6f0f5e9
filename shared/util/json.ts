import { checkJsonSize } from "./json-size.ts";

/** `undefined` for text that is not JSON. Throws a `MaskError` for JSON of too many values. */
export function parseJson(text: string): unknown {
  checkJsonSize(text);
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** Whether each item or member passes. For a wide object, `Object.values` takes three times as long. */
export function everyMember(value: object, test: (member: unknown) => boolean): boolean {
  if (Array.isArray(value)) return value.every(test);
  return Object.keys(value).every((key) => test(value[key as never]));
}

export function holdsNumber(value: unknown, test: (number: number) => boolean): boolean {
  if (typeof value === "number") return test(value);
  if (typeof value !== "object" || value === null) return false;
  if (Array.isArray(value)) return value.some((item) => holdsNumber(item, test));
  for (const key in value) if (holdsNumber(value[key as never], test)) return true;
  return false;
}

export function holdsRounded(value: unknown): boolean {
  return holdsNumber(value, (number) => Math.abs(number) > Number.MAX_SAFE_INTEGER);
}

/**
 * Whether a number may be a long id that a JSON parser has rounded. A round quantity such as 1.5e18
 * is none, nor is anything from `ceiling` on: by default, where JSON writers turn to exponents.
 */
export function looksRounded(number: number, ceiling = 1e21): boolean {
  const size = Math.abs(number);
  return size > Number.MAX_SAFE_INTEGER && size < ceiling && Number(size.toPrecision(9)) !== size;
}

/** Whether a number, written as `source`, cannot be relied on to keep its digits. */
export function losesDigits(number: number, source: string): boolean {
  if (source.length < 16) return false;
  if (looksRounded(number) && isWhole(source)) return true;
  return String(number) !== source && significant(source) !== significant(String(number));
}

export function isLongInteger(number: number, source: string): boolean {
  return (
    Math.abs(number) > Number.MAX_SAFE_INTEGER && isWhole(source) && losesDigits(number, source)
  );
}

function isWhole(source: string): boolean {
  return /^-?\d+(\.0+)?$/.test(source);
}

function significant(source: string): string {
  return source.replace(/e.*|\D/gi, "").replace(/^0+|(?<!0)0+$/g, "");
}

// Sixteen digits, or fifteen and a point. Spelt out, V8 finds them ten times as fast as with {16,}.
const LONG_NUMBER = new RegExp(`${"[\\d.]".repeat(16)}+(?:[eE][+-]?\\d+)?`, "g");

/** The start and end of each long number in JSON text that `picks` says yes to. */
function* longNumbers(text: string, picks: typeof losesDigits): Generator<[number, number]> {
  let at = 0;
  let quoted = false;
  for (const { 0: digits, index } of text.matchAll(LONG_NUMBER)) {
    // An id in quotes is common, and is passed over with no scan.
    if (text[index - 1] === '"' || !picks(Number(digits), digits)) continue;
    for (; at < index; at++) {
      if (text[at] === "\\") at++;
      else if (text[at] === '"') quoted = !quoted;
    }
    if (!quoted) yield [text[index - 1] === "-" ? index - 1 : index, index + digits.length];
  }
}

/** Whether JSON text holds a number that loses digits in `JSON.parse`. */
export function mayRound(text: string): boolean {
  return !longNumbers(text, losesDigits).next().done;
}

/** Parses JSON, with the numbers that `asText` picks as strings of their digits: by default, long integers. */
export function parseExact(text: string, asText = isLongInteger): unknown {
  // A reviver would take many times as long, and overflow the stack on deep nesting.
  const pieces: string[] = [];
  let from = 0;
  for (const [start, end] of longNumbers(text, asText)) {
    pieces.push(text.slice(from, start), text.slice(start, end));
    from = end;
  }
  pieces.push(text.slice(from));
  return JSON.parse(pieces.join('"'));
}
