// Installs the tests' own copies of the coding clients. Plain JavaScript, so that .ci/run can start
// it before the project is installed.
import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";

const PACKAGES = [
  "@anthropic-ai/claude-code@2.1.358",
  "@google/gemini-cli@0.72.0",
  "@openai/codex@0.177.4",
];

const cache = fileURLToPath(new URL("../../../.toolmask/clients", import.meta.url));
const folder = join(cache, createHash("sha256").update(PACKAGES.join()).digest("hex").slice(0, 12));

if (!existsSync(folder)) {
  mkdirSync(cache, { recursive: true });
  const draft = mkdtempSync(`${folder}-`);
  try {
    // With no install scripts, none of a client's code runs outside the tests' isolation.
    const flags = ["--ignore-scripts", "--no-audit", "--no-fund", "--no-package-lock"];
    await promisify(execFile)("npm", ["install", "--prefix", draft, ...flags, ...PACKAGES]);
    // Another test file may have been quicker.
    if (!existsSync(folder)) renameSync(draft, folder);
  } finally {
    rmSync(draft, { recursive: true, force: true });
  }
}
console.log(join(folder, "node_modules"));
