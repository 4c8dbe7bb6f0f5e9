import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";

export const checkout = join(import.meta.dirname, "../..");

export function write(root: string, files: Record<string, string>) {
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), text);
  }
}

/** A user's project, with toolmask in its node_modules. It is removed when the test ends. */
export function tempProject(files: Record<string, string>) {
  const root = mkdtempSync(join(tmpdir(), "toolmask project "));
  onTestFinished(() => rmSync(root, { recursive: true, force: true }));
  write(root, files);
  mkdirSync(join(root, "node_modules"));
  symlinkSync(checkout, join(root, "node_modules/toolmask"));
  symlinkSync(join(checkout, "node_modules/valibot"), join(root, "node_modules/valibot"));
  return root;
}
