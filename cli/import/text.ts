import { Refusal } from "./openapi.ts";

const MAX_TEXT = 400;

/** The lower-case ASCII words of a name in any style. */
export function words(name: string): string[] {
  const spaced = name
    .slice(0, 300)
    .normalize("NFKD")
    .replace(/\p{M}/gu, "")
    .replace(/([a-z\d])(?=[A-Z])|([A-Z])(?=[A-Z](?!s\b)[a-z]{2})/g, "$& ");
  return spaced.toLowerCase().match(/[a-z\d]+/g) ?? [];
}

export const snake = (name: string): string => words(name).join("_");
export const kebab = (name: string): string => words(name).join("-");
export const camel = (name: string): string =>
  name.replace(/[_-]+(.?)/g, (_, letter: string) => letter.toUpperCase());
export const capital = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);

/** The first sentence of Markdown or HTML, and more up to `most` characters, as one plain line. */
export function sentences(source: unknown, most: number): string {
  if (typeof source !== "string") return "";
  const text = source
    .slice(0, 4000)
    .trim()
    .split(/\n\s*\n|<\/p>/)[0]!
    .replace(/<\/?(a|b|br|code|div|em|i|li|p|span|strong|ul)\b[^<>]*>/gi, "")
    .replace(/\[([^[\]]*)\]\([^()]*\)/g, "$1")
    .replace(/[\p{Cf}\p{Cs}\p{Default_Ignorable_Code_Point}]/gu, "")
    .replace(/[\s\p{Cc}]+/gu, " ")
    .trim();
  let kept = "";
  for (const sentence of text.split(/(?<=[.!?])(?<!\b(?:e\.g|i\.e)\.) /)) {
    if (kept && kept.length + sentence.length >= most) break;
    kept = `${kept} ${sentence}`.trim();
  }
  if (kept.length <= MAX_TEXT) return kept;
  return `${kept.slice(0, MAX_TEXT).replace(/ \S*$|[\ud800-\udbff]$/, "")}...`;
}

/** The one way that anything from a description enters code. */
export function literal(value: unknown): string {
  return JSON.stringify(value).replace(/[\p{Cc}\p{Cf}\u2028\u2029]/gu, (found) =>
    found
      .split("")
      .map((unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`)
      .join(""),
  );
}

/** valibot would read an inherited member in place of an absent field with such a name. */
export const usable = (name: string): boolean => !(name in Object.prototype);

export function requireUsable(name: string): void {
  if (!usable(name)) throw new Refusal(`a field is named ${name}, which JavaScript reserves.`);
}

export type Entry = readonly [key: string, code: string | undefined];

/** An object literal, without the entries that have no code. */
export function object(entries: readonly Entry[]): string {
  const parts = entries.flatMap(([name, code]) => {
    if (code === undefined) return [];
    const key = /^[a-z_]\w*$/i.test(name) ? name : literal(name);
    return key === code && !/^(true|false|null)$/.test(key) ? key : `${key}: ${code}`;
  });
  return `{ ${parts.join(", ")} }`;
}

export function union(options: string[]): string {
  const unique = [...new Set(options)];
  return unique.length === 1 ? unique[0]! : `v.union([${unique.join(", ")}])`;
}

/** A list for a message. */
export function some(names: string[], most = 30): string {
  const rest = names.length > most ? ` and ${names.length - most} more` : "";
  return names.slice(0, most).join(", ") + rest || "none";
}

export const singular = (word: string): string =>
  word.replace(/ies$/, "y").replace(/(?<=ch|sh|ss|x)es$|(?<=[^su])s$/, "");

/** Code for an object, or none if it has no entries. */
export function optionalObject(entries: readonly Entry[]): string | undefined {
  return entries.some(([, code]) => code !== undefined) ? object(entries) : undefined;
}

/** Entries whose values are data. */
export function literals(values: Record<string, unknown>): Entry[] {
  return Object.entries(values).map(([key, value]) => [
    key,
    value === undefined ? undefined : literal(value),
  ]);
}
