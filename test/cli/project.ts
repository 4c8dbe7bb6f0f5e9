import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { createServer, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { expect, onTestFinished, vi } from "vitest";
import { runWarm } from "./warm.ts";

export const checkout = join(import.meta.dirname, "../..");

export function write(root: string, files: Record<string, string | Uint8Array>) {
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), text);
  }
}

/** A user's project, with toolmask in its node_modules. It is removed when the test ends. */
export function tempProject(files: Record<string, string | Uint8Array>) {
  const root = mkdtempSync(join(tmpdir(), "toolmask project "));
  onTestFinished(() => rmSync(root, { recursive: true, force: true }));
  write(root, files);
  mkdirSync(join(root, "node_modules"));
  symlinkSync(checkout, join(root, "node_modules/toolmask"));
  symlinkSync(join(checkout, "node_modules/valibot"), join(root, "node_modules/valibot"));
  return root;
}

// A developer's own account and keys must never reach a test.
const cleanEnv = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^(CLOUDFLARE|CF|WRANGLER|TOOLMASK)_/.test(name)),
);

function environment(more: Record<string, string> = {}) {
  const home = mkdtempSync(join(tmpdir(), "toolmask-home-"));
  onTestFinished(() => rmSync(home, { recursive: true, force: true }));
  return { ...cleanEnv, HOME: home, XDG_CONFIG_HOME: home, FORCE_COLOR: "0", ...more };
}

/** Starts a program in a folder. It is stopped when the test ends. */
export function start(
  cwd: string,
  program: string,
  args: string[],
  env: Record<string, string> = {},
) {
  const child = spawn(program, args, {
    cwd,
    env: environment(env),
    stdio: ["ignore", "pipe", "pipe"],
  });
  const seen = { stdout: "", stderr: "" };
  child.stdout.setEncoding("utf8").on("data", (text) => (seen.stdout += text));
  child.stderr.setEncoding("utf8").on("data", (text) => (seen.stderr += text));
  const ended = once(child, "close").then(([code]) => ({ code, ...seen }));
  const stop = (signal: NodeJS.Signals = "SIGTERM") => (child.kill(signal), ended);
  onTestFinished(async () => {
    await stop();
  });

  let read = { stdout: 0, stderr: 0 };
  /** Waits for output that is newer than the last match on that stream. */
  async function until(pattern: RegExp, stream: "stdout" | "stderr" = "stdout") {
    const fresh = () => seen[stream].slice(read[stream]);
    await vi.waitFor(() => expect(fresh(), seen.stderr).toMatch(pattern), { timeout: 100_000 });
    const match = pattern.exec(fresh())!;
    read = { ...read, [stream]: read[stream] + match.index + match[0].length };
    return match;
  }
  return { pid: child.pid!, seen, ended, stop, until };
}

export function startNode(cwd: string, args: string[], env?: Record<string, string>) {
  return start(cwd, process.execPath, args, env);
}

/** Starts the real binary. */
export function startToolmask(root: string, args: string[], env?: Record<string, string>) {
  return startNode(root, [join(checkout, "bin/toolmask.js"), ...args], env);
}

/** Runs a command that ends by itself. */
export function toolmask(root: string, args: string[], env?: Record<string, string>) {
  return runWarm({ cwd: root, args, env: environment(env) });
}

/** Serves on loopback until the test ends, and returns the origin. */
export async function listen(handler: RequestListener, port = 0) {
  const server = createServer({ keepAliveTimeout: 0 }, handler).listen(port, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}
