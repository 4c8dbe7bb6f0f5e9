import { MaskError } from "./errors.ts";
import { readBytes, SMALL_READ } from "./read-capped.ts";

type Message = Request | Response;
type HeaderSource = Pick<Headers, "get">;

// Only real compressions are refused, since servers also put "UTF-8" or "none" in that header.
const UNSUPPORTED = /\b(zstd|compress|dcb|dcz)\b/i;
// Making a decoder costs more than decoding a small body.
const UTF_8 = new TextDecoder("UTF-8", { fatal: true });

/**
 * Reads a body as text in its declared charset, or gives `undefined` once it is known to pass
 * `maxBytes`. Throws a `MaskError` for a body that cannot be decoded.
 */
export async function readText(
  message: Message,
  maxBytes: number,
  headers: HeaderSource = message.headers,
): Promise<string | undefined> {
  const bytes = await readBody(message, maxBytes, headers);
  return bytes && decodeBody(bytes, message, headers);
}

/** The text of a message's bytes, in its declared charset. */
export function decodeBody(bytes: Uint8Array, message: Message, headers: HeaderSource): string {
  if (bytes.length === 0) return "";
  const charset = charsetOf(bytes, headers.get("content-type"));
  try {
    const decoder = /^utf-8$/i.test(charset) ? UTF_8 : new TextDecoder(charset, { fatal: true });
    return decoder.decode(bytes);
  } catch (error) {
    throw unreadable(
      message,
      error instanceof RangeError
        ? `its charset ${charset} is unknown`
        : `it is not valid ${charset} text`,
    );
  }
}

/** The bytes of a body, decompressed, or `undefined` once it is known to pass `maxBytes`. */
export async function readBody(
  message: Message,
  maxBytes: number,
  headers: HeaderSource = message.headers,
): Promise<Uint8Array<ArrayBuffer> | undefined> {
  const encoding = headers.get("content-encoding");
  // HTTP holds a body to its declared length, but a compressed one can be far longer than that.
  const length = encoding === null ? Number(headers.get("content-length") ?? NaN) : NaN;
  if (length > maxBytes) {
    message.body?.cancel().catch(() => {});
    return undefined;
  }
  // Most requests are such, and this spares them a stream.
  if (length <= SMALL_READ) return message.bytes();
  const bytes = await readBytes(message.body, maxBytes);
  const unsupported = bytes?.length && encoding && UNSUPPORTED.exec(encoding);
  if (unsupported)
    throw unreadable(message, `its content-encoding ${unsupported[0]} is not supported`);
  const format = bytes && encoding !== null && compressionOf(bytes);
  if (!format) return bytes;
  const inflated = new Blob([bytes]).stream().pipeThrough(new DecompressionStream(format));
  return readBytes(inflated, maxBytes).catch(() => {
    throw unreadable(message, `its ${format} compression is broken`);
  });
}

/** Runtimes undo some encodings and leave the header, so only the bytes say what is left to undo. */
function compressionOf([first = 0, second = 0]: Uint8Array): CompressionFormat | undefined {
  if (first === 0x1f && second === 0x8b) return "gzip";
  // A zlib header, at each level of compression.
  if (first === 0x78 && [0x01, 0x5e, 0x9c, 0xda].includes(second)) return "deflate";
  return undefined;
}

/** A byte order mark overrules the header, as in browsers. */
function charsetOf(bytes: Uint8Array, contentType: string | null): string {
  if (bytes[0] === 0xef && bytes[1] === 0xbb && bytes[2] === 0xbf) return "UTF-8";
  if (bytes[0] === 0xfe && bytes[1] === 0xff) return "UTF-16BE";
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return "UTF-16LE";
  return /;\s*charset\s*=\s*["']?([\w.:-]{1,40})/i.exec(contentType ?? "")?.[1] ?? "UTF-8";
}

function unreadable(message: Message, cause: string): MaskError {
  if (message instanceof Request)
    return new MaskError("input", {}, `The request cannot be read: ${cause}.`);
  const detail = `The service's answer cannot be read: ${cause}.`;
  return new MaskError("response", { detail, uncertain: true }, `${detail} Tell the user.`);
}
