import { parse, stringify } from "devalue";
import { isLongerThan } from "../util/json-length.ts";

// A long number that is kept as its digits.
const REDUCERS = { Digits: (value: unknown) => JSON.isRawJSON(value) && JSON.stringify(value) };
const REVIVERS = { Digits: (digits: string) => JSON.rawJSON(digits) };

/** `undefined` for a value that is too large or that text cannot stand for, such as a stream. */
export function flatten(value: unknown, maxSize: number): string | undefined {
  try {
    const text = isLongerThan(value, maxSize) ? undefined : stringify(value, REDUCERS);
    return text && text.length <= maxSize ? text : undefined;
  } catch {
    return undefined;
  }
}

export function restore(text: string): unknown {
  return parse(text, REVIVERS);
}
