import { existsSync } from "node:fs";
import { resolve } from "node:path";
import type { Metafile } from "esbuild";

const LIBRARY = /^toolmask($|\/)/;

/**
 * The absolute paths of the project's own files in a bundle. In a checkout, or linked to one, the
 * library is not under node_modules, so it is known by the name that it is imported under.
 */
export function ownSources(root: string, { inputs, outputs }: Metafile): string[] {
  const reached = new Set(Object.values(outputs).flatMap(({ entryPoint }) => entryPoint ?? []));
  for (const file of reached) {
    for (const { path, original = path, external } of inputs[file]?.imports ?? []) {
      if (!external && !LIBRARY.test(original) && !/(^|\/)node_modules\//.test(path))
        reached.add(path);
    }
  }
  return Object.keys(inputs)
    .filter((file) => reached.has(file))
    .map((file) => resolve(root, file))
    .filter((path) => existsSync(path));
}
