import { MaskError, toMaskError } from "./errors.ts";
import { findAll } from "./escapes.ts";
import { mapStrings } from "./map-strings.ts";

export const REDACTED = "[redacted]";
// A shorter secret turns up inside ordinary words by chance, so it counts only as a whole word.
const MIN_INSIDE_WORD = 6;
// Such as a URL inside a URL inside JSON inside JSON.
const MAX_LAYERS = 4;

interface Search {
  secrets: readonly string[];
  shortest: number;
  /** Matches every text that holds a secret, and little else. */
  hint: RegExp;
  /** A secret is all digits, so JSON may carry it as a number. */
  numbers: boolean;
}

// JSON may spell a letter, a digit or an underscore as an escape, which the hint would miss.
const ESCAPED_WORD = /\\u00(3\d|[4-7][\da-f])/i;
const cleared = new WeakMap<object, { secrets: ReadonlySet<string>; size: number }>();

// Most calls of a Worker have the same secrets.
let last: Search | undefined;

function searchFor(given: ReadonlySet<string>): Search {
  if (last?.secrets.length === given.size && last.secrets.every((one) => given.has(one)))
    return last;
  const secrets = [...given];
  // Escaping leaves letters and digits alone.
  const runs = secrets.map((secret) =>
    secret.split(/\W+/).reduce((longest, run) => (run.length > longest.length ? run : longest)),
  );
  return (last = {
    secrets,
    shortest: Math.min(...secrets.map((secret) => secret.length)),
    hint: RegExp(runs.map((run) => run.slice(0, 32)).join("|")),
    numbers: secrets.some((secret) => secret.length >= MIN_INSIDE_WORD && /^\d+$/.test(secret)),
  });
}

function redactWith({ secrets, shortest, hint }: Search, text: string): string {
  // No escape is shorter than what it stands for.
  if (text.length < shortest || !hint.test(text)) return text;
  const present = secrets.filter((secret) =>
    secret.split(/\W+/, 8).every((run) => text.includes(run)),
  );
  const escapable = present.some((secret) => /[^\w.-]/.test(secret)) && /[%&\\]/.test(text);
  let [clean, from] = ["", 0];
  for (const [start, end] of findAll(text, present, escapable ? MAX_LAYERS : 0)) {
    if (end - start < MIN_INSIDE_WORD && insideWord(text, start, end)) continue;
    clean += text.slice(from, start) + REDACTED;
    from = end;
  }
  return clean + text.slice(from);
}

function insideWord(text: string, start: number, end: number): boolean {
  const before = text.slice(Math.max(0, start - 3), start);
  const escape = /(%[\da-f]{2}|\\[nrt])$/i.test(before);
  return (!escape && /[a-z\d]$/i.test(before)) || /[a-z\d]/i.test(text[end] ?? "");
}

export function redactText(text: string, secrets: ReadonlySet<string>): string {
  return secrets.size === 0 ? text : redactWith(searchFor(secrets), text);
}

/**
 * Spares the next `redact` its walk through `data`, if the JSON text that it was parsed from shows
 * that it holds no secret. No author's code may have changed it. The walk takes as long as parsing.
 */
export function clearByText(data: unknown, text: string, secrets: ReadonlySet<string>): void {
  if (secrets.size === 0 || typeof data !== "object" || data === null) return;
  const { hint, numbers } = searchFor(secrets);
  if (numbers || hint.test(text) || (text.includes("\\") && ESCAPED_WORD.test(text))) return;
  cleared.set(data, { secrets, size: secrets.size });
}

/** Redacts the strings of any value, whatever holds them. */
export function redact<Value>(value: Value, secrets: ReadonlySet<string>): Value {
  if (secrets.size === 0) return value;
  const search = searchFor(secrets);
  const isCleared = (part: object): boolean => {
    const by = cleared.get(part);
    // Only once, since a mask may then change it.
    return !!by && cleared.delete(part) && by.secrets === secrets && by.size === secrets.size;
  };
  return mapStrings(value, (text) => redactWith(search, text), search.numbers, isCleared);
}

/** A mask may catch an operation's error and show any part of it. */
export function redactError(thrown: unknown, secrets: ReadonlySet<string>): MaskError {
  const error = toMaskError(thrown);
  if (secrets.size === 0) return error;
  return new MaskError(
    error.kind,
    redact(error.facts, secrets),
    redactText(error.message, secrets),
  );
}

/** Redacts before it cuts, so that a cut cannot leave half a secret. */
export function excerpt(text: string, secrets: ReadonlySet<string>, limit: number): string {
  const clean = redactText(text, secrets);
  return (clean.length > limit ? `${clean.slice(0, limit)}…` : clean).toWellFormed();
}
