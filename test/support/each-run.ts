import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { TestProject } from "vitest/node";

declare module "vitest" {
  interface ProvidedContext {
    /** The folder of this run's bundles. Watch mode has none, since the source changes. */
    bundles?: string;
  }
}

export default function setup(project: TestProject) {
  if (project.vitest.config.watch) return undefined;
  const folder = mkdtempSync(join(tmpdir(), "toolmask-bundles-"));
  project.provide("bundles", folder);
  return () => rmSync(folder, { recursive: true });
}
