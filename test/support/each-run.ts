import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { TestProject } from "vitest/node";

export default function setup(project: TestProject) {
  if (project.vitest.config.watch) return undefined;
  const folder = mkdtempSync(join(tmpdir(), "toolmask-bundles-"));
  project.provide("bundles", folder);
  return () => rmSync(folder, { recursive: true });
}
