import { createHash } from "node:crypto";
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { readTextFile } from "../read-text-file.ts";

const STAMP = /^\/\/ Drafted by toolmask import \(([\da-f]{8})\)[^\n]*\n/;

const fingerprint = (code: string): string =>
  createHash("sha256").update(code).digest("hex").slice(0, 8);

const header = (code: string): string =>
  `// Drafted by toolmask import (${fingerprint(code)}). Once edited, it is never overwritten.\n`;

export const stamped = (code: string): string => header(code) + code;

/** The code, formatted, under a line that lets a later import tell whether it was edited. */
export async function finished(source: string): Promise<string> {
  // Optional, and not needed to list or search operations.
  const { format } = await import("oxfmt");
  const { code, errors } = await format("draft.ts", source);
  if (errors[0]) throw new Error(`The draft is not valid TypeScript: ${errors[0].message}`);
  return stamped(code);
}

/** A BOM and the line ends are no edits: editors and git change them unasked. */
export function fileState(path: string): "absent" | "draft" | "edited" {
  if (!existsSync(path)) return "absent";
  const text = readDraft(path);
  const code = text.replace(STAMP, "");
  return text === header(code) + code ? "draft" : "edited";
}

export function readDraft(path: string): string {
  return readTextFile(path).replaceAll("\r\n", "\n");
}

export function writeDraft(path: string, text: string): void {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text, { flag: fileState(path) === "draft" ? "w" : "wx" });
}
