import { chmodSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";

// SQLite is Node's only way to a file lock, which the system frees however its holder ends.

const SQLITE_BUSY = 5;
const WAIT_MS = 30_000;
// A connection that is collected would give up its lock.
const held = new Set<DatabaseSync>();

type LockName = "runtime" | "users";

function open(root: string, name: LockName, timeout: number): DatabaseSync {
  const path = join(root, ".toolmask", `stdio-${name}.lock`);
  const lock = new DatabaseSync(path, { timeout });
  // Whoever can read the file can hold it, and so keep a runtime from ending or from starting.
  chmodSync(path, 0o600);
  return lock;
}

/** Takes a lock for this process alone, and returns what frees it. Nothing if another has a part in it. */
export function takeLock(root: string, name: LockName): (() => void) | undefined {
  const lock = open(root, name, 0);
  try {
    lock.exec("PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE");
  } catch (error) {
    lock.close();
    if ((error as { errcode?: number }).errcode === SQLITE_BUSY) return undefined;
    throw error;
  }
  held.add(lock);
  return () => {
    held.delete(lock);
    lock.close();
  };
}

/** Shares a lock with other processes, until this one ends. */
export function shareLock(root: string, name: LockName): void {
  const lock = open(root, name, WAIT_MS);
  lock.exec("BEGIN; SELECT * FROM sqlite_schema");
  held.add(lock);
}
