import {
  chmodSync,
  closeSync,
  openSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { readTextFile } from "../read-text-file.ts";

/** Replaces a file whole or not at all. The draft is also a lock, so no concurrent edit is lost. */
export function editFile(link: string, edit: (text: string) => string): void {
  const path = realpathSync(link);
  const draft = `${path}.lock`;
  try {
    closeSync(openSync(draft, "wx", 0o600));
  } catch (cause) {
    throw new Error(`Cannot lock ${path}. If nothing else is editing it, delete ${draft}`, {
      cause,
    });
  }
  try {
    writeFileSync(draft, edit(readTextFile(path, { keepBom: true })));
    chmodSync(draft, statSync(path).mode);
    renameSync(draft, path);
  } catch (error) {
    rmSync(draft);
    throw error;
  }
}
