import { MaskError, toMaskError } from "./errors.ts";
import { findAll, percentDecoded } from "../util/escapes.ts";

const MARK = "[redacted]";
// Shorter values turn up in ordinary text by chance.
const MIN_LENGTH = 6;
const MIN_URL_PART = 12;
// Such as a URL inside a URL inside JSON inside JSON.
const MAX_LAYERS = 4;

export function addSecret(secrets: Set<string>, value: string, minLength = MIN_LENGTH): void {
  if (value.length < minLength || secrets.has(value)) return;
  secrets.add(value);
  // As a form writes it.
  if (value.includes(" ")) secrets.add(value.replaceAll(" ", "+"));
  // The secret part of a webhook's URL is in its path or query, and may be echoed alone.
  const url = /^https?:/.test(value) && URL.parse(value);
  if (!url) return;
  for (const part of [...url.pathname.split("/").map(percentDecoded), ...url.searchParams.values()])
    addSecret(secrets, part, MIN_URL_PART);
}

export function redactText(text: string, secrets: ReadonlySet<string>): string {
  const escaped = /[%&\\]/.test(text);
  const present: string[] = [];
  let layers = 0;
  for (const secret of secrets) {
    if (!escaped || /^[\w.-]+$/.test(secret)) {
      if (text.includes(secret)) present.push(secret);
      continue;
    }
    // Escaping leaves letters and digits alone, so text without the secret's needs no decoding.
    if (!secret.split(/\W+/, 8).every((run) => text.includes(run))) continue;
    present.push(secret);
    layers = MAX_LAYERS;
  }
  if (present.length === 0) return text;
  let [clean, from] = ["", 0];
  for (const [start, end] of findAll(text, present, layers)) {
    clean += text.slice(from, start) + MARK;
    from = end;
  }
  return clean + text.slice(from);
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

/** Redacts the strings of JSON-like data; class instances pass as they are. */
export function redact<Value>(value: Value, secrets: ReadonlySet<string>): Value {
  if (secrets.size === 0) return value;
  // No escape is shorter than what it stands for, so most keys and values need no search.
  let shortest = Infinity;
  for (const secret of secrets) shortest = Math.min(shortest, secret.length);
  return mapStrings(value, (text) =>
    text.length < shortest ? text : redactText(text, secrets),
  ) as Value;
}

/** Always a copy, which leaves behind what a walk does not see, such as the `input` of a match. */
function mapStrings(value: unknown, clean: (text: string) => string): unknown {
  if (typeof value === "string") return clean(value);
  if (typeof value !== "object" || value === null) return value;
  if (Array.isArray(value)) return value.map((item) => mapStrings(item, clean));
  if ((Object.getPrototypeOf(value) ?? Object.prototype) !== Object.prototype) return value;
  // A spread is many times faster than entries, which only a changed key needs.
  const copy: Record<string, unknown> = { ...value };
  let renames = false;
  for (const key in copy) {
    const item = mapStrings(copy[key], clean);
    if (item !== copy[key]) copy[key] = item;
    renames ||= clean(key) !== key;
  }
  if (!renames) return copy;
  return Object.fromEntries(Object.entries(copy).map(([key, item]) => [clean(key), item]));
}

/** Redacts before it cuts, so that a cut cannot leave half a secret. */
export function excerpt(text: string, secrets: ReadonlySet<string>, limit: number): string {
  const clean = redactText(text, secrets);
  return clean.length > limit ? `${clean.slice(0, limit).toWellFormed()}…` : clean;
}
