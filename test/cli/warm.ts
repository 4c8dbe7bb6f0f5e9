import { fork } from "node:child_process";
import type { ChildProcess } from "node:child_process";
import { randomUUID } from "node:crypto";
import { join } from "node:path";
import type { Readable } from "node:stream";
import { onTestFinished } from "vitest";
import type { Command } from "./warm-process.ts";

let warm: ChildProcess | undefined;
let queue: Promise<unknown> = Promise.resolve();

/** What a stream carries before `end`, and the exit code after it. A process that dies gives none. */
function readUntil(stream: Readable, end: string) {
  return new Promise<string[]>((resolve) => {
    let text = "";
    const finish = () => resolve(text.split(end));
    const add = (more: string) => {
      text += more;
      if (!text.includes(end) || !text.endsWith("\n")) return;
      stream.off("data", add).off("close", finish);
      finish();
    };
    stream.setEncoding("utf8").on("data", add).once("close", finish);
  });
}

async function send(command: Command) {
  if (!warm?.connected || warm.killed)
    warm = fork(join(import.meta.dirname, "warm-process.ts"), {
      env: command.env,
      execArgv: [],
      stdio: ["ignore", "pipe", "pipe", "ipc"],
    });
  warm.send(command);
  const [[stdout = "", code], [stderr = ""]] = await Promise.all([
    readUntil(warm.stdout!, command.end),
    readUntil(warm.stderr!, command.end),
  ]);
  if (code === undefined) throw new Error(`toolmask died:\n${stdout}${stderr}`);
  return { code: Number(code), stdout, stderr };
}

/**
 * Runs a command in a process that has the CLI loaded already, since loading costs more than most
 * commands do. The test's own process would not do: a command takes over the working directory and
 * the output, and `deploy` blocks while wrangler talks to the test's servers.
 */
export function runWarm(command: Omit<Command, "end">) {
  let [running, over] = [false, false];
  onTestFinished(() => {
    over = true;
    if (running) warm?.kill();
  });
  const result = queue.then(() => {
    if (over) throw new Error("The test ended before its command began.");
    running = true;
    return send({ ...command, end: randomUUID() }).finally(() => (running = false));
  });
  queue = result.catch(() => {});
  return result;
}
