import { createHash } from "node:crypto";
import { existsSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { inject } from "vitest";
import { bundle } from "../../cli/project/bundle.ts";
import type { Bundle } from "../../cli/project/bundle.ts";
import type { Worker } from "../../cli/project/config.ts";

declare module "vitest" {
  interface ProvidedContext {
    /** The folder of this run's bundles. Watch mode has none, since the source changes. */
    bundles?: string;
  }
}

const checkout = join(import.meta.dirname, "../../");

/** Builds each of the checkout's Workers once in a run. Tests may edit any other project. */
export async function cachedBundle(root: string, worker: Worker): Promise<Bundle> {
  const folder = inject("bundles");
  if (!folder || !join(root, "/").startsWith(checkout)) return bundle(root, worker);
  const file = join(
    folder,
    createHash("sha256")
      .update(JSON.stringify([root, worker]))
      .digest("hex"),
  );
  if (existsSync(file)) return JSON.parse(readFileSync(file, "utf8"));
  const built = await bundle(root, worker);
  // Another process must never read half a file.
  writeFileSync(`${file}.${process.pid}`, JSON.stringify(built));
  renameSync(`${file}.${process.pid}`, file);
  return built;
}
