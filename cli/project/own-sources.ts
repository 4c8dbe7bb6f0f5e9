import { existsSync } from "node:fs";
import { join, sep } from "node:path";

const LIBRARY = join(import.meta.dirname, "../../shared") + sep;

/** Those of a bundle's inputs that are the project's own files. */
export function ownSources(inputs: string[]): string[] {
  return inputs.filter(
    (path) => !path.startsWith(LIBRARY) && !/[\\/]node_modules[\\/]/.test(path) && existsSync(path),
  );
}
