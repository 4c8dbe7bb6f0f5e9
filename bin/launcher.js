// Plain JavaScript, since this runs on whatever Node the machine has.
import { spawn, spawnSync } from "node:child_process";
import { existsSync, rmSync, writeFileSync } from "node:fs";
import { constants } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

const [major, minor] = process.versions.node.split(".").map(Number);
export const newEnough = major >= 24 || (major === 22 && minor >= 19);

// Without these, wrangler and miniflare send metrics, look for updates and download `request.cf`.
process.env.WRANGLER_SEND_METRICS ??= "false";
process.env.WRANGLER_SEND_ERROR_REPORTS ??= "false";
process.env.WRANGLER_HIDE_BANNER ??= "true";
process.env.CLOUDFLARE_CF_FETCH_ENABLED ??= "false";

// A parent may die without passing a signal on: the shell of an npm script, or a launcher that gets
// SIGKILL. The server would then go on running.
const parent = process.ppid;
const isWholeScript = /^(node bin\/|"?toolmask\b[^&;]*$)/.test(
  process.env.npm_lifecycle_script ?? "",
);
if (isWholeScript || process.env.TOOLMASK_LAUNCHER === String(parent)) {
  setInterval(() => process.ppid === parent || process.kill(process.pid, "SIGTERM"), 250).unref();
}

function condaNode() {
  const folder = fileURLToPath(new URL("../.toolmask/node", import.meta.url));
  const node = join(folder, process.platform === "win32" ? "node.exe" : "bin/node");
  // Written last, so that an interrupted install is done again.
  const complete = join(folder, "complete");
  if (existsSync(complete)) return node;

  const problem = `toolmask needs Node 24 or later (or 22.19), and this is ${process.version}.`;
  const advice = "Install Node from https://nodejs.org/en/download";
  if (spawnSync("micromamba", ["--version"]).error) {
    console.error(`${problem}\n${advice}, or put micromamba on PATH to have it fetched for you.`);
    process.exit(1);
  }
  console.error(`${problem} Fetching Node 24 from conda-forge into ${folder}, once.`);
  rmSync(folder, { recursive: true, force: true });
  const args = ["create", "-qy", "-p", folder, "--override-channels", "-c", "conda-forge"];
  if (spawnSync("micromamba", [...args, "nodejs=24"], { stdio: ["ignore", 2, 2] }).status !== 0) {
    console.error(`micromamba could not fetch Node 24.\n${advice}.`);
    process.exit(1);
  }
  writeFileSync(complete, "");
  return node;
}

/** Runs `node ...args` on a Node that is new enough, and ends as it does. */
export function launch(args) {
  const node = newEnough ? process.execPath : condaNode();
  process.env.PATH = dirname(node) + delimiter + process.env.PATH;
  process.env.TOOLMASK_LAUNCHER = String(process.pid);
  const child = spawn(node, args, { stdio: "inherit" });
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"])
    process.on(signal, () => child.kill(signal));
  child.on("exit", (code, signal) => process.exit(code ?? 128 + constants.signals[signal]));
}
