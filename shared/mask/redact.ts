const MARK = "[redacted]";
// Shorter values turn up in ordinary text by chance.
const MIN_LENGTH = 6;
const MIN_URL_PART = 12;

/** Registers a secret in each form in which an upstream may echo it. */
export function addSecret(secrets: Set<string>, value: string, minLength = MIN_LENGTH): void {
  if (value.length < minLength || secrets.has(value)) return;
  secrets.add(value);
  if (/^[\w.-]+$/.test(value)) return;
  secrets.add(encodeURIComponent(value.toWellFormed()));
  secrets.add(JSON.stringify(value).slice(1, -1));
  secrets.add(value.replace(/['\\]/g, "\\$&"));
  // The secret part of a webhook's URL is in its path or query, and may be echoed alone.
  const url = /^https?:/.test(value) && URL.parse(value);
  for (const part of url ? [...url.pathname.split("/"), ...url.searchParams.values()] : []) {
    if (part.length >= MIN_URL_PART) addSecret(secrets, part);
  }
}

export function redactText(text: string, secrets: ReadonlySet<string>): string {
  const found: string[] = [];
  for (const secret of secrets) if (text.includes(secret)) found.push(secret);
  // Longest first, or a secret that holds another would be left in part.
  found.sort((a, b) => b.length - a.length);
  return found.reduce((rest, secret) => rest.replaceAll(secret, MARK), text);
}

/** Redacts the strings of JSON-like data; class instances pass as they are. */
export function redact<Value>(value: Value, secrets: ReadonlySet<string>): Value {
  if (secrets.size === 0) return value;
  if (typeof value === "string") return redactText(value, secrets) as Value;
  if (Array.isArray(value)) return value.map((item: unknown) => redact(item, secrets)) as Value;
  if (!value || Object.getPrototypeOf(value) !== Object.prototype) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, item]) => [redactText(key, secrets), redact(item, secrets)]),
  ) as Value;
}

/** Redacts before it cuts, so that a cut cannot leave half a secret. */
export function excerpt(text: string, secrets: ReadonlySet<string>, limit: number): string {
  const clean = redactText(text, secrets);
  return clean.length > limit ? `${clean.slice(0, limit).toWellFormed()}…` : clean;
}
