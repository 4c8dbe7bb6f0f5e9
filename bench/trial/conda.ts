import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";

/** Installs conda-forge's packages unless `program` is there, and returns the folder that holds it. */
export function install(name: string, program: string, packages: string[]): string {
  const prefix = join(import.meta.dirname, "../../.toolmask", name);
  if (!existsSync(join(prefix, "bin", program)))
    execFileSync("micromamba", ["create", "-qy", "-p", prefix, "-c", "conda-forge", ...packages]);
  return join(prefix, "bin");
}
