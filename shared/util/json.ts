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

// Sixteen digits, or fifteen and a point. With eight spelt out, V8 skips ahead and is much faster.
const LONG_NUMBER = /[\d.][\d.][\d.][\d.][\d.][\d.][\d.][\d.][\d.]{8,}(?:[eE][+-]?\d+)?/g;

/** Whether JSON text may hold a number that loses digits in `JSON.parse`. */
export function mayRound(text: string): boolean {
  LONG_NUMBER.lastIndex = 0;
  for (let found; (found = LONG_NUMBER.exec(text));) {
    const inString = /["\w]/.test(text.charAt(found.index - 1));
    if (!inString && losesDigits(Number(found[0]), found[0])) return true;
  }
  return false;
}

/**
 * Parses JSON, with the numbers that `asText` picks as strings of their digits: by default, long
 * integers. Slow, so use it when `mayRound`.
 */
export function parseExact(text: string, asText = isLongInteger): unknown {
  return JSON.parse(text, (_key, value: unknown, context?: { source?: string }) =>
    typeof value === "number" && asText(value, context!.source!) ? context!.source : value,
  );
}
