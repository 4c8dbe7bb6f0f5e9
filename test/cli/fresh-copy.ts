import { cpSync, readdirSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { checkout, start, tempProject } from "./project.ts";

/** The checkout without the developer's own secrets and state, and a way to run its npm scripts. */
export function freshCopy() {
  const root = tempProject({});
  rmSync(join(root, "node_modules"), { recursive: true });
  symlinkSync(join(checkout, "node_modules"), join(root, "node_modules"));
  for (const name of readdirSync(checkout)) {
    if (/^(\.|node_modules|test|bench|docs)/.test(name)) continue;
    cpSync(join(checkout, name), join(root, name), { recursive: true });
  }
  const script = (name: string, args: string) =>
    start(root, "npm", ["run", "-s", "--no-update-notifier", name, "--", ...args.split(" ")]);
  return { root, script };
}
