import { isUtf8 } from "node:buffer";
import { readFileSync } from "node:fs";

/** The text of a file that people edit. An edit sets `keepBom`, to write back what it read. */
export function readTextFile(path: string, { keepBom = false } = {}): string {
  const bytes = readFileSync(path);
  // UTF-16 with no byte order mark is valid UTF-8, full of zero bytes.
  if (!isUtf8(bytes) || bytes.includes(0)) {
    throw new Error(`${path} is not UTF-8. Save it as UTF-8.`);
  }
  return new TextDecoder("utf-8", { ignoreBOM: keepBom }).decode(bytes);
}
