import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { expect, vi } from "vitest";

export const SERVER = join(import.meta.dirname, "server.ts");

export function isAlive(pid: number) {
  return /^\s*[^Z\s]/.test(spawnSync("ps", ["-o", "stat=", "-p", `${pid}`]).stdout.toString());
}

export function eventually(check: () => unknown) {
  return vi.waitFor(check, { timeout: 15_000, interval: 100 });
}

export function allEnded(...pids: number[]) {
  return eventually(() => expect(pids.filter(isAlive)).toEqual([]));
}
