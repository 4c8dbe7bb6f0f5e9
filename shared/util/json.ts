/** `undefined` for text that is not JSON. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** Whether JSON text may hold an integer that `JSON.parse` rounds. */
export function mayRound(text: string): boolean {
  // Sixteen digits. With the first eight spelt out, V8 skips ahead and is several times as fast.
  return /\d\d\d\d\d\d\d\d\d{8}/.test(text);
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

/** Parses JSON, with each integer beyond 2^53 as a string of its digits. Slow, so use it on a hit. */
export function parseExact(text: string): unknown {
  return JSON.parse(text, (_key, value: unknown, context?: { source?: string }) =>
    typeof value === "number" && holdsRounded(value) && /^-?\d+(\.0+)?$/.test(context!.source!)
      ? context!.source
      : value,
  );
}
