import { spawnSync, type ChildProcess } from "node:child_process";
import { once } from "node:events";
import { constants } from "node:os";

const GRACE_MS = 2000;
const running = new Set<number>();

/** Each live process with its parent. Empty where there is no `ps`. */
function parents(): Map<number, number> {
  const { stdout } = spawnSync("ps", ["-A", "-o", "pid=,ppid=,stat="], { encoding: "utf8" });
  const rows = [...(stdout ?? "").matchAll(/^\s*(\d+)\s+(\d+)\s+[^Z\s]/gm)];
  return new Map(rows.map(([, pid, parent]) => [Number(pid), Number(parent)]));
}

/** A browser leaves its server's process group, so only descent finds it. */
function withDescendants(roots: Iterable<number>): number[] {
  const children = Map.groupBy(parents(), ([, parent]) => parent);
  const found = new Set(roots);
  for (const pid of found) for (const [child] of children.get(pid) ?? []) found.add(child);
  return [...found];
}

/** Returns those that were still there. */
function signal(pids: number[], name: NodeJS.Signals | 0): number[] {
  return pids.filter((pid) => {
    try {
      return process.kill(pid, name);
    } catch {
      return false;
    }
  });
}

// The event loop has stopped, so this waits in place.
process.on("exit", () => {
  if (running.size === 0) return;
  let left = signal(withDescendants(running), "SIGTERM");
  for (const end = Date.now() + GRACE_MS; left.length > 0 && Date.now() < end;) {
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 50);
    const live = parents();
    left = left.filter((pid) => live.has(pid));
  }
  signal(left, "SIGKILL");
});

/** Ends this process and its descendants when ours exits, unless `release` came first. */
export function track(pid: number): { release: () => void } {
  running.add(pid);
  return { release: () => void running.delete(pid) };
}

/** Ends a server as MCP says: by closing its input, and then by ever harder signals. */
async function endServer(server: ChildProcess): Promise<void> {
  const timers = (["SIGTERM", "SIGKILL"] as const).map((name, index) =>
    setTimeout(() => server.kill(name), GRACE_MS * (index + 1)),
  );
  server.stdin!.end();
  await once(server, "exit").finally(() => timers.forEach(clearTimeout));
}

/** Ends a running server in good order, then ends what it has left behind. */
export async function endTree(server: ChildProcess): Promise<void> {
  const descendants = withDescendants([server.pid!]).slice(1);
  const tracked = descendants.map(track);
  await endServer(server);
  let left = signal(descendants, "SIGTERM");
  for (const end = Date.now() + GRACE_MS; left.length > 0 && Date.now() < end;) {
    await new Promise((resolve) => setTimeout(resolve, 50));
    left = signal(left, 0);
  }
  signal(left, "SIGKILL");
  for (const { release } of tracked) release();
}

/** A signal's default action would skip the exit handlers. `release` brings that action back. */
export function exitOnSignals(): { release: () => void } {
  const names = ["SIGINT", "SIGTERM", "SIGHUP"] as const;
  const exit = (name: NodeJS.Signals): never => process.exit(128 + constants.signals[name]);
  for (const name of names) process.on(name, exit);
  return { release: () => names.forEach((name) => process.off(name, exit)) };
}
