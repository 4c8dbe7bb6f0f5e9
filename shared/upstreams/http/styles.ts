import { isRecord } from "../../schema/json-schema.ts";
import { MaskError } from "../../util/errors.ts";

export interface Style {
  style?:
    | "form"
    | "spaceDelimited"
    | "pipeDelimited"
    | "tabDelimited"
    | "deepObject"
    | "simple"
    | "label"
    | "matrix";
  /** Default: true for `form`, else false. */
  explode?: boolean;
}

type Encode = (text: string) => string;

const DELIMITERS: Record<string, string> = {
  spaceDelimited: "%20",
  pipeDelimited: "%7C",
  tabDelimited: "%09",
};

export const encode: Encode = (text) => encodeURIComponent(text.toWellFormed());

/** Stops a request that would reach the upstream without a part of what the mask gave it. */
export function unsendable(detail: string): never {
  throw new MaskError("internal", { detail });
}

/** Refuses an object whose content is not in its fields, which is where an encoder looks. */
export function requireJsonData(value: unknown): unknown {
  if (typeof value !== "object" || value === null || Array.isArray(value)) return value;
  const tag = Object.prototype.toString.call(value).slice(8, -1);
  if (tag === "Object" || Object.keys(value).length > 0) return value;
  return unsendable(
    `A ${tag} cannot be sent as JSON, a query or a URL-encoded form. Pass plain data; send a file as the whole \`body\`, or in a multipart \`form\`.`,
  );
}

/** A value as JSON would see it, so that a Date or a URL is its text. */
function plain(value: unknown): unknown {
  const { toJSON } = (value ?? {}) as { toJSON?: unknown };
  return requireJsonData(typeof toJSON === "function" ? toJSON.call(value) : value);
}

function text(value: unknown): string {
  return typeof value === "object" ? JSON.stringify(value) : String(value as string);
}

function present<Key>(entries: [Key, unknown][]): [Key, unknown][] {
  return entries
    .map(([key, value]): [Key, unknown] => [key, plain(value)])
    .filter(([, value]) => value !== undefined && value !== null);
}

/** A value as a flat list of encoded parts; an exploded object gives `key=value` parts. */
function parts(value: unknown, explode: boolean, escape: Encode): string[] {
  if (Array.isArray(value))
    return present([...value.entries()]).map(([, item]) => escape(text(item)));
  if (!isRecord(value)) return [escape(text(value))];
  return present(Object.entries(value)).flatMap(([key, item]) => {
    const pair = [escape(key), escape(text(item))];
    return explode ? pair.join("=") : pair;
  });
}

function deepPairs(name: string, value: unknown): string[] {
  if (typeof value !== "object" || value === null) return [`${name}=${encode(text(value))}`];
  return present(Object.entries(value)).flatMap(([key, item]) => {
    if (/[[\]]/.test(key)) throw new MaskError("input", {}, "A field name must not hold [ or ].");
    return deepPairs(`${name}%5B${encode(key)}%5D`, item);
  });
}

/** Encoded `name=value` pairs, for a query or a form. */
export function pairs(values: object, styles: Readonly<Record<string, Style>> = {}): string[] {
  return present(Object.entries(values)).flatMap(([key, value]) => {
    const name = encode(key);
    if (typeof value !== "object") return `${name}=${encode(text(value))}`;
    const { style = "form", explode = style === "form" } = styles[key] ?? {};
    if (style === "deepObject") return deepPairs(name, value);
    const list = parts(value, explode, encode);
    if (explode) return isRecord(value) ? list : list.map((item) => `${name}=${item}`);
    // These delimiters look the same as the encoded character, so one item would become two.
    const delimiter = DELIMITERS[style] ?? ",";
    if (list.some((item) => item.includes(delimiter))) {
      const prompt = `An item of ${key} must not hold "${decodeURIComponent(delimiter)}".`;
      throw new MaskError("input", {}, prompt);
    }
    return list.length > 0 ? `${name}=${list.join(delimiter)}` : [];
  });
}

/** One value for a path or a header. */
export function inline(name: string, given: unknown, escape: Encode, options: Style = {}): string {
  const value = plain(given);
  const { style = "simple", explode = false } = options;
  if (style === "simple" && typeof value !== "object") return escape(text(value));
  const list = parts(value, explode, escape);
  if (style === "label") return `.${list.join(explode ? "." : ",")}`;
  if (style !== "matrix") return list.join(",");
  if (!explode) return `;${name}=${list.join(",")}`;
  return list.map((item) => (isRecord(value) ? `;${item}` : `;${name}=${item}`)).join("");
}
