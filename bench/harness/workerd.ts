import { spawn, type ChildProcess } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { createInterface } from "node:readline";
import type { Readable } from "node:stream";
import { workerd } from "./workerd-config.ts";
import type { Workers } from "./workerd-config.ts";

export interface Running extends AsyncDisposable {
  /** By Worker, and `inspector` when asked for. */
  origins: Record<string, string>;
  /** The CPU time of all threads since the process began. */
  cpuMs: () => number;
  peakMb: () => number;
}

/** Ends the child on disposal, or when this process exits first. */
export function owned(child: ChildProcess, signal: NodeJS.Signals): AsyncDisposable {
  const kill = (): boolean => child.kill(signal);
  process.on("exit", kill);
  return {
    async [Symbol.asyncDispose]() {
      process.off("exit", kill);
      if (kill()) await once(child, "exit");
    },
  };
}

function cpuMs(pid: number): number {
  // schedstat counts nanoseconds, where stat counts ticks of 10 ms.
  const threads = readdirSync(`/proc/${pid}/task`).map((thread) =>
    parseInt(readFileSync(`/proc/${pid}/task/${thread}/schedstat`, "utf8")),
  );
  return threads.reduce((sum, time) => sum + time) / 1e6;
}

function peakMb(pid: number): number {
  return Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))![1]) / 1024;
}

/** Runs workerd with nothing in front of the Workers. Their console lines are written and dropped. */
export async function launch(config: string, workers: Workers, inspect = false): Promise<Running> {
  const flags = inspect ? ["--inspector-addr=127.0.0.1:0"] : [];
  const child = spawn(
    workerd.default,
    ["serve", "--experimental", "--control-fd=3", ...flags, config],
    { stdio: ["ignore", "ignore", "pipe", "pipe"] },
  );
  const owner = owned(child, "SIGKILL");
  let errors = "";
  child.stderr!.on("data", (chunk) => (errors = (errors + chunk).slice(-2000)));
  const closed = once(child, "close");

  const origins: Record<string, string> = {};
  const sockets = [...Object.keys(workers), ...(inspect ? ["inspector"] : [])];
  for await (const line of createInterface(child.stdio[3] as Readable)) {
    const { event, socket = "inspector", port } = JSON.parse(line);
    if (event.startsWith("listen")) origins[socket] = `http://127.0.0.1:${port}`;
    if (!sockets.every((name) => name in origins)) continue;
    return { ...owner, origins, cpuMs: () => cpuMs(child.pid!), peakMb: () => peakMb(child.pid!) };
  }
  await closed;
  throw new Error(`workerd did not start.\n${errors}`);
}
