import { execFile } from "node:child_process";
import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import type { Service } from "./service.ts";

const CHECKOUT = join(import.meta.dirname, "../..");

/** Runs `toolmask import` in a new project, and gives the Worker that it wrote. */
export async function draftedWorker(
  { drafts, worker }: Service,
  root: string,
): Promise<Service["worker"]> {
  const config = join(root, "wrangler.toml");
  mkdirSync(join(root, "node_modules"), { recursive: true });
  symlinkSync(CHECKOUT, join(root, "node_modules/toolmask"));
  writeFileSync(join(root, "package.json"), '{ "type": "module" }');
  writeFileSync(config, 'compatibility_date = "2026-11-17"\n');
  const command = [join(CHECKOUT, "bin/toolmask.js"), "import", ...drafts!.options];
  const { stdout } = await promisify(execFile)(process.execPath, command, { cwd: root });
  console.log(stdout);
  return { name: worker.name, config, vars: drafts!.vars };
}
