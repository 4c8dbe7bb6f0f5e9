import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { forward } from "./forward.ts";

export interface Isolation {
  cwd: string;
  /** The whole environment, beside HOME, TMPDIR and PATH. */
  env: Record<string, string>;
  /** URLs of the test's own servers on 127.0.0.1. They work inside too, and nothing else does. */
  reach: string[];
  /** Fills the empty home folder. */
  prepare?: (home: string) => void;
}

const PATH = [dirname(process.execPath), "/usr/sbin", "/usr/bin", "/sbin", "/bin"].join(":");
// With process ids of its own, all that the program started ends with it.
const UNSHARE = ["--map-root-user", "--net", "--pid", "--mount-proc", "--fork", "--kill-child"];
// The machine's own settings for these clients are hidden as well.
const SET_UP = `set -e
ip link set lo up
for folder in /etc/claude-code /etc/codex /etc/gemini-cli; do
  [ ! -d $folder ] || mount -t tmpfs none $folder
done
exec env -i "$@"`;

const isolated = (...command: string[]) => [...UNSHARE, "sh", "-c", SET_UP, "sh", ...command];

async function requireIsolation() {
  await promisify(execFile)("unshare", isolated("/bin/true"), { env: { PATH } }).catch((cause) => {
    throw new Error(
      "Coding clients run only in isolation, which needs Linux with user namespaces, `unshare` (util-linux) and `ip` (iproute2).",
      { cause },
    );
  });
}

/** Starts a program with an empty environment and home folder, on a network that has only loopback. */
export async function isolate(command: string[], { cwd, env, reach, prepare }: Isolation) {
  await requireIsolation();
  const folder = mkdtempSync(join(tmpdir(), "toolmask-client-"));
  const [HOME, TMPDIR] = [join(folder, "home"), join(folder, "tmp")];
  for (const path of [HOME, TMPDIR]) mkdirSync(path);
  prepare?.(HOME);
  const ports = [...new Set(reach.map((url) => Number(new URL(url).port)))];
  const doors = await Promise.all(
    ports.map((port) => forward({ path: join(folder, `${port}`) }, { host: "127.0.0.1", port })),
  );
  const variables = Object.entries({ ...env, HOME, TMPDIR, PATH }).map((pair) => pair.join("="));
  const inside = [process.execPath, join(import.meta.dirname, "inside.ts"), folder, ports.join()];
  const child = spawn("unshare", isolated(...variables, ...inside, ...command), {
    cwd,
    env: { PATH },
  });
  let output = "";
  for (const stream of [child.stdout, child.stderr])
    stream.setEncoding("utf8").on("data", (text) => (output += text));
  const ended = once(child, "close").then(([code]) => {
    for (const door of doors) door.close();
    rmSync(folder, { recursive: true, force: true });
    return { code: code as number | null, output };
  });
  return { child, ended, stop: () => (child.kill("SIGKILL"), ended) };
}
