import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

/** Texts by their path from the project's root. */
export type Files = Record<string, string>;

export function existingIn(root: string, files: Files): string[] {
  return Object.keys(files).filter((path) => existsSync(join(root, path)));
}

/** Writes the files that are not there, and names them. */
export function writeMissing(root: string, files: Files): string[] {
  const kept = existingIn(root, files);
  const missing = Object.entries(files).filter(([path]) => !kept.includes(path));
  for (const [path, text] of missing) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), text, { flag: "wx" });
  }
  return missing.map(([path]) => path);
}

/** Gives new text the line ends of the file that it goes into. */
export function inStyleOf(file: string, text: string): string {
  return file.includes("\r\n") ? text.replaceAll("\n", "\r\n") : text;
}

export function appended(file: string, lines: string): string {
  return file + inStyleOf(file, /(^|\n)$/.test(file) ? lines : `\n${lines}`);
}

export function printChanges(changed: string[], todo: string[], notes: string[] = []): void {
  for (const path of new Set(changed)) console.log(`wrote ${path}`);
  for (const note of notes) console.log(note);
  for (const line of todo) console.log(`to do: ${line}`);
}
