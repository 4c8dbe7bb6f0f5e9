import { hash } from "node:crypto";
import { readFileSync } from "node:fs";

function digest(path: string): string {
  try {
    return hash("sha1", readFileSync(path));
  } catch {
    return "no file";
  }
}

/**
 * Tells whether a file differs from when it was last asked about. A [build] command may rewrite a
 * watched file each time it runs, which would otherwise reload for ever.
 */
export function contentChanges(): (path: string) => boolean {
  const digests = new Map<string, string>();
  return (path) => {
    const before = digests.get(path);
    return digests.set(path, digest(path)).get(path) !== before;
  };
}
