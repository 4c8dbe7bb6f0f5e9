import { execFile, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { promisify } from "node:util";

const run = promisify(execFile);
const PREFIX = join(import.meta.dirname, "../../.toolmask/gitea");
const USER = "tester";

async function findGitea() {
  const onPath = (process.env.PATH ?? "").split(delimiter).map((folder) => join(folder, "gitea"));
  const found = onPath.find((path) => existsSync(path));
  if (found) return found;
  // Several test files ask at once, and none may use a half-installed copy.
  const install =
    'test -e "$1/complete" || { rm -rf "$1" && micromamba create -y -p "$1" -c conda-forge gitea && touch "$1/complete"; }';
  mkdirSync(dirname(PREFIX), { recursive: true });
  await run("flock", [`${PREFIX}.lock`, "sh", "-c", install, "sh", PREFIX]).catch((cause) => {
    throw new Error(
      "These tests need Gitea. Put `gitea` on PATH, or install micromamba to get conda-forge's.",
      { cause },
    );
  });
  return join(PREFIX, "bin/gitea");
}

export async function freePort() {
  const server = createServer();
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}

const settings = (home: string, port: number, indexer: string) => `
I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = true
WORK_PATH = ${home}
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = ${port}
ROOT_URL = http://127.0.0.1:${port}/
OFFLINE_MODE = true
DISABLE_SSH = true
[database]
DB_TYPE = sqlite3
PATH = ${home}/gitea.db
SQLITE_JOURNAL_MODE = WAL
[security]
INSTALL_LOCK = true
[oauth2]
INVALIDATE_REFRESH_TOKENS = true
[indexer]
ISSUE_INDEXER_TYPE = ${indexer}
[cron.update_checker]
ENABLED = false
[log]
LEVEL = warn
`;

/**
 * A real Gitea on loopback, in a temporary folder. `token` belongs to its administrator, `user`.
 * Gitea's own default `indexer` is "bleve", which finds an issue only some time after it is written.
 */
export async function startGitea(indexer = "db") {
  const gitea = await findGitea();
  const home = mkdtempSync(join(tmpdir(), "toolmask-gitea-"));
  writeFileSync(join(home, "app.ini"), settings(home, 0, indexer));
  const config = ["--config", join(home, "app.ini"), "--work-path", home];
  // conda-forge puts the git that Gitea needs beside it.
  const env = { ...process.env, HOME: home, PATH: process.env.PATH + delimiter + dirname(gitea) };
  const command = (line: string) => run(gitea, [...config, ...line.split(" ")], { env });

  await command("migrate");
  await command(
    `admin user create --admin --username ${USER} --email ${USER}@example.com --password ${randomUUID()}`,
  );
  const newToken = async (scopes: string) => {
    const flags = `--username ${USER} --token-name ${randomUUID()} --scopes ${scopes} --raw`;
    const { stdout } = await command(`admin user generate-access-token ${flags}`);
    // Gitea's warnings, such as that of a slow query, come before or after it.
    const made = /^[\da-f]{40}$/m.exec(stdout)?.[0];
    if (!made) throw new Error(`Gitea made no token:\n${stdout}`);
    return made;
  };
  const token = await newToken("all");

  // Chosen last, so that nothing else has time to take it.
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  writeFileSync(join(home, "app.ini"), settings(home, port, indexer));
  const server = spawn(gitea, [...config, "web"], { env, stdio: ["ignore", "pipe", "pipe"] });
  let log = "";
  for (const stream of [server.stdout, server.stderr]) stream.on("data", (chunk) => (log += chunk));
  const exited = once(server, "exit");
  const close = async () => {
    server.kill("SIGKILL");
    await exited;
    rmSync(home, { recursive: true, force: true, maxRetries: 3 });
  };

  /** Calls Gitea's own API, to set a test up or to see what a mask did. */
  const api = async (method: string, path: string, body?: unknown): Promise<any> => {
    const headers = { authorization: `Bearer ${token}`, "content-type": "application/json" };
    const response = await fetch(`${url}/api/v1${path}`, {
      method,
      headers,
      body: JSON.stringify(body),
    });
    const text = await response.text();
    if (!response.ok) throw new Error(`${method} ${path}: HTTP ${response.status} ${text}`);
    return response.headers.get("content-type")?.includes("json") ? JSON.parse(text) : text;
  };

  const deadline = Date.now() + 60_000;
  while (!(await api("GET", "/version").catch(() => undefined))) {
    if (server.exitCode !== null || Date.now() > deadline) {
      await close();
      throw new Error(`Gitea did not start:\n${log}`);
    }
    await setTimeout(100);
  }
  return { url, token, user: USER, home, newToken, api, close };
}

export type Gitea = Awaited<ReturnType<typeof startGitea>>;
