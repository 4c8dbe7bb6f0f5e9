import { existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { newKey } from "../project/keys.ts";
import { readTextFile } from "../read-text-file.ts";

export const LOCAL_KEY_FILE = join(".toolmask", "local-key");
export const APPROVER_KEY_FILE = join(".toolmask", "local-approver-key");
export const STATE_KEY_FILE = join(".toolmask", "local-state-key");
const DEV_FILE = join(".toolmask", "dev.json");
export const STDIO_FILE = join(".toolmask", "stdio.json");

/** Makes the folder for keys, logs and copies, which neither git nor another user may have. */
export function localFolder(root: string): string {
  const folder = join(root, ".toolmask");
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  // The folder ignores itself, whatever the project's own .gitignore says.
  writeFileSync(join(folder, ".gitignore"), "*\n");
  return folder;
}

function write(root: string, file: string, text: string): void {
  localFolder(root);
  writeFileSync(join(root, file), text, { mode: 0o600 });
}

export function savedLocalKey(root: string, file = LOCAL_KEY_FILE): string | undefined {
  const path = join(root, file);
  return (existsSync(path) && readTextFile(path).trim()) || undefined;
}

/** The host key of this copy of the project, made on first use. Only the local runtime accepts it. */
export function localKey(root: string, file = LOCAL_KEY_FILE): string {
  const saved = savedLocalKey(root, file);
  if (saved) return saved;
  const key = newKey();
  write(root, file, `${key}\n`);
  return key;
}

/** Tells later commands where `dev` runs. */
export function announceDev(
  root: string,
  { origin, instance }: { origin: string; instance: string },
  file = DEV_FILE,
): void {
  write(root, file, JSON.stringify({ origin, instance, pid: process.pid }));
}

function announced(
  root: string,
  file: string,
): { origin: string; instance: string; pid: number } | undefined {
  const path = join(root, file);
  return existsSync(path) ? JSON.parse(readTextFile(path)) : undefined;
}

export function withdrawDev(root: string, file = DEV_FILE): void {
  if (announced(root, file)?.pid === process.pid) rmSync(join(root, file));
}

/** The origin of this project's `dev`, if it runs and serves the Worker. */
export async function runningDev(
  root: string,
  worker: string,
  file = DEV_FILE,
): Promise<string | undefined> {
  try {
    const dev = announced(root, file);
    if (!dev || new URL(dev.origin).hostname !== "127.0.0.1") return undefined;
    // After a crash another server may hold the port, and it must not be sent the key.
    const response = await fetch(dev.origin, {
      signal: AbortSignal.timeout(2000),
      redirect: "error",
    });
    const index: { instance: string; workers: string[] } = await response.json();
    return index.instance === dev.instance && index.workers.includes(worker)
      ? dev.origin
      : undefined;
  } catch {
    return undefined;
  }
}

/** The origin of `dev`, else of the runtime that `stdio` commands share. */
export async function runningLocally(root: string, worker: string): Promise<string | undefined> {
  return (await runningDev(root, worker)) ?? runningDev(root, worker, STDIO_FILE);
}
