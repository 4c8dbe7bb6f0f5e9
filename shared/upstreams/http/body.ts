import { isJsonType } from "../../util/media-type.ts";
import { pairs, requireJsonData, unsendable } from "./styles.ts";
import type { Style } from "./styles.ts";

/** A body that can be sent more than once, and its content type. */
export type Encoded = [body: string | Blob, type: string];

const URL_ENCODED = "application/x-www-form-urlencoded";
// Some APIs take JSON under a type such as text/plain, so only these are known not to.
const NEVER_JSON = /^multipart\/|[/+-](urlencoded|csv|xml)\s*(;|$)/i;
const JSON_LINES = /[/+-](ndjson|jsonl)\s*(;|$)/i;

/** Bytes are sent as they are, and so is a string under a type that is not JSON. */
export function encodeBody(value: unknown, type: string | undefined): Encoded | undefined {
  if (value === undefined) return undefined;
  const bytes = asBlob(value);
  if (bytes) return [bytes, type ?? (bytes.type || "application/octet-stream")];
  if (type !== undefined && !isJsonType(type)) {
    if (typeof value === "string") {
      if (/charset=(?!"?utf-?8)/i.test(type) && /\P{ASCII}/u.test(value))
        unsendable(`Text is sent as UTF-8, not as ${type}. Pass its bytes.`);
      return [value, type];
    }
    // One object is one line of a stream of JSON.
    if (NEVER_JSON.test(type) || (JSON_LINES.test(type) && Array.isArray(value)))
      unsendable(`A \`body\` of ${type} must be a string or bytes. For fields, use \`form\`.`);
  }
  const json = JSON.stringify(value);
  // A file, a Map and a Set are each written as `{}`.
  if (json.includes("{}")) JSON.stringify(value, (_, part: unknown) => requireJsonData(part));
  return [json, type ?? "application/json; charset=utf-8"];
}

export async function encodeForm(
  fields: Record<string, unknown>,
  styles: Readonly<Record<string, Style>> | undefined,
  type = "",
): Promise<Encoded> {
  if (!/^multipart\/form-data/i.test(type))
    return [pairs(fields, styles).join("&"), type.startsWith(URL_ENCODED) ? type : URL_ENCODED];
  const data = new FormData();
  for (const [name, value] of Object.entries(fields)) {
    const items = [value].flat();
    for (const item of items.some(asBlob) ? items : [value]) {
      const file = asBlob(item);
      if (file) data.append(name, file);
      else
        for (const [key, text] of new URLSearchParams(pairs({ [name]: item }, styles).join("&")))
          data.append(key, text);
    }
  }
  const message = new Response(data);
  const withBoundary = message.headers.get("content-type")!;
  return [await message.blob(), withBoundary];
}

function asBlob(value: unknown): Blob | undefined {
  if (value instanceof Blob) return value;
  const isBytes = value instanceof ArrayBuffer || ArrayBuffer.isView(value);
  return isBytes ? new Blob([value as ArrayBuffer]) : undefined;
}
