import { spawn, type ChildProcess } from "node:child_process";
import { subscribe } from "node:diagnostics_channel";

// Each line of its input lists the living children. The input ends when this process does.
const REAPER = `
let pids = [];
const signal = (name) => {
  pids = pids.filter((pid) => { try { return process.kill(pid, name); } catch {} });
};
require("node:readline").createInterface({ input: process.stdin })
  .on("line", (line) => { pids = JSON.parse(line); })
  .on("close", () => {
    signal("SIGTERM");
    if (pids.length > 0) setTimeout(signal, 1000, "SIGKILL");
  });`;

let started = false;

/**
 * Ends the processes that this one starts from now on, even after a SIGKILL. No handler runs then,
 * so another process has to do it. Miniflare does not tell workerd's id, so Node is asked.
 */
export function endChildrenWithUs(): void {
  if (started) return;
  started = true;
  const reaper = spawn(process.execPath, ["--input-type=commonjs", "-e", REAPER], {
    stdio: ["pipe", "ignore", "ignore"],
    detached: true,
    windowsHide: true,
  });
  reaper.unref();
  // The Workers can serve without it.
  reaper.stdin.on("error", () => {});
  const children = new Set<ChildProcess>();
  const report = (): void => {
    reaper.stdin.write(`${JSON.stringify([...children].map(({ pid }) => pid))}\n`);
  };
  subscribe("child_process", (message) => {
    const { process: child } = message as { process: ChildProcess };
    child.once("spawn", () => {
      children.add(child);
      report();
    });
    child.once("exit", () => {
      children.delete(child);
      report();
    });
  });
}
