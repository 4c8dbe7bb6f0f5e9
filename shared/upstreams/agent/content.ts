import { decodeBase64 } from "hono/utils/encode";
import { MaskError } from "../../util/errors.ts";
import { readText } from "../../util/read-text.ts";
import { redactText } from "../../util/redact.ts";

/** It has one of the two. */
export interface Content {
  text?: string;
  /** Base64. */
  data?: string;
}

// More arguments than this would overflow the stack.
const SLICE = 32_768;

export function essence(mediaType: string): string {
  return mediaType.split(";")[0]!.trim().toLowerCase();
}

export function isTextual(mediaType: string): boolean {
  return /^text\/|[/+](json|xml)$/.test(essence(mediaType));
}

export function toBase64(bytes: Uint8Array): string {
  let binary = "";
  for (let at = 0; at < bytes.length; at += SLICE)
    binary += String.fromCharCode(...bytes.subarray(at, at + SLICE));
  return btoa(binary);
}

/** Base64 would carry a secret past the redaction, so text is decoded and other bytes are searched. */
export async function decode(
  base64: string,
  mediaType: string,
  secrets: ReadonlySet<string>,
): Promise<Content> {
  // A2A also allows the alphabet of URLs.
  const data = base64.replaceAll("-", "+").replaceAll("_", "/");
  let bytes: Uint8Array<ArrayBuffer>;
  try {
    if (!isTextual(mediaType)) return { data: btoa(redactText(atob(data), secrets)) };
    bytes = decodeBase64(data);
  } catch {
    throw new MaskError("response", {}, "Its content is not base64.");
  }
  const headers = new Map([["content-type", mediaType]]);
  const text = await readText(new Response(bytes), Infinity, {
    get: (name) => headers.get(name) ?? null,
  });
  return { text };
}
