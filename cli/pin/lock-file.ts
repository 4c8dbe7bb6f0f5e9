import { existsSync, renameSync, writeFileSync } from "node:fs";
import { isRecord } from "../../shared/tooling.ts";
import type { Lock } from "../../shared/tooling.ts";
import { printable } from "../printable.ts";
import { importCode } from "../project/load.ts";
import { readTextFile } from "../read-text-file.ts";
import { fromWrangler } from "../toolchain.ts";

export interface LockFile extends Lock {
  /** The tools chosen with `--tool`. The others are ignored. */
  readonly only?: readonly string[];
  /** New tools and arguments, which stay out of `tools` until they are accepted. */
  readonly pending?: readonly string[];
}

export function lockText(lock: LockFile): string {
  // In an object literal, only a computed key of this name makes a property.
  const json = printable(JSON.stringify(lock, null, 2)).replace(
    /^( *)"__proto__":/gm,
    '$1["__proto__"]:',
  );
  return `// Written by \`toolmask pin\`. Agents see only what is here, so review each change.\nexport default ${json} as const;\n`;
}

export function writeLock(path: string, lock: LockFile): void {
  const draft = `${path}.${process.pid}.tmp`;
  writeFileSync(draft, lockText(lock));
  renameSync(draft, path);
}

function isNames(value: unknown): boolean {
  return value === undefined || (Array.isArray(value) && value.every((v) => typeof v === "string"));
}

/** Reads it as the Worker's build does, so any formatting will do. Nothing if there is no file. */
export async function readLock(path: string): Promise<LockFile | undefined> {
  if (!existsSync(path)) return undefined;
  const advice = "Restore it from version control, or delete it to pin afresh";
  const { default: lock } = await Promise.resolve(path)
    .then(readTextFile)
    .then((text) => fromWrangler("esbuild").transform(text, { loader: "ts", format: "esm" }))
    .then(({ code }) => importCode(code, path))
    .catch((cause: unknown) => {
      throw new Error(`${path} is not valid TypeScript in UTF-8. ${advice}`, { cause });
    });
  if (isRecord(lock) && typeof lock.format === "number" && lock.format > 1) {
    throw new Error(`${path} has format ${lock.format}, and this toolmask reads 1. Upgrade it.`);
  }
  const sound =
    isRecord(lock) &&
    lock.format === 1 &&
    isRecord(lock.tools) &&
    Object.values(lock.tools).every((tool) => isRecord(tool) && isRecord(tool.inputSchema)) &&
    isNames(lock.only) &&
    isNames(lock.pending);
  if (!sound) throw new Error(`${path} is not a lock file. ${advice}.`);
  return lock as unknown as LockFile;
}
