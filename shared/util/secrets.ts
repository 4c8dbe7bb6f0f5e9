import { percentDecoded } from "./escapes.ts";
import { parseJson } from "./json.ts";

// Anything shorter is a placeholder, such as the "x" that some APIs take as a password.
const MIN_LENGTH = 4;
const MIN_PART = 12;
// The base64 of anything shorter turns up in images by chance.
const MIN_ENCODED = 9;
const SECRET_NAME =
  /(key|secret|token|pass(word)?|pwd|auth(orization)?|cookie|signature)$|^(sig|code)$/i;
const SETTING = /^(true|false|none|null)$/i;
const WORDS = /^(?:[/_.-]?[A-Z]?[a-z]{2,14}(?![a-z]))+$/;
const PLAIN_WORD = /^[A-Z]?[a-z]{1,14}$/;

/** Adds a secret, and the parts of it that a service may quote alone. */
export function addSecret(secrets: Set<string>, value: string, minLength = MIN_LENGTH): void {
  if (value.length < minLength || secrets.has(value)) return;
  secrets.add(value);
  // As a form writes it.
  if (value.includes(" ")) secrets.add(value.replaceAll(" ", "+"));
  for (const part of secretParts(value)) addSecret(secrets, part);
}

function secretParts(value: string): string[] {
  if (value.startsWith("{")) return namedSecrets(parseJson(value));
  const url = value.includes("://") && URL.parse(value);
  const pairs = value.includes(";") ? [...value.matchAll(/(?:^|;)\s*([\w ]+)=([^;]+)/g)] : [];
  if (pairs.length > 1) return pairs.flatMap(([, name, part]) => namedSecrets(part, name));
  if (url) return urlSecrets(url);
  // After a scheme or a user's name.
  const [, token, password] =
    /^(?:(?:Bearer|Basic|Token) (\S+)|[^\s:]+:(\S{12,}))$/i.exec(value) ?? [];
  return [token ?? password ?? ""];
}

function namedSecrets(value: unknown, name = ""): string[] {
  if (typeof value === "string")
    return SECRET_NAME.test(name) && !SETTING.test(value) ? [value] : [];
  if (typeof value !== "object" || value === null) return [];
  return Object.entries(value).flatMap(([key, item]) => namedSecrets(item, key));
}

/** A webhook's secret is the random part of its URL, and not the words around that. */
function urlSecrets({ password, pathname, searchParams, protocol }: URL): string[] {
  const named = [percentDecoded(password), ...namedSecrets(Object.fromEntries(searchParams))];
  if (!/^https?:$/.test(protocol)) return named;
  const parts = [...pathname.split("/").map(percentDecoded), ...searchParams.values()].filter(
    (part) => part.length >= MIN_PART,
  );
  const random = [...named.filter(Boolean), ...parts.filter((part) => !WORDS.test(part))];
  // With no random part, the secret is a phrase, such as a topic's name.
  return random.length > 0 ? random : parts.filter((part) => !PLAIN_WORD.test(part));
}

/** What the base64 of any text with the secret holds. It depends on where the secret starts. */
export function base64Forms(secret: string): string[] {
  const bytes = String.fromCharCode(...new TextEncoder().encode(secret));
  if (bytes.length < MIN_ENCODED) return [];
  return [0, 1, 2].map((shift) =>
    btoa(" ".repeat(shift) + bytes).slice(
      Math.ceil((shift * 4) / 3),
      Math.floor(((shift + bytes.length) * 4) / 3),
    ),
  );
}
