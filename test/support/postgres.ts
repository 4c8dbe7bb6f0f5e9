import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { chownSync, existsSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import postgres from "postgres";
import { vi } from "vitest";

const DEBIAN = "/usr/lib/postgresql";

async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as { port: number };
  await once(server.close(), "close");
  return port;
}

/** Starts Debian's PostgreSQL on a loopback port, with settings that masks must not depend on. */
export async function startPostgres() {
  const version = existsSync(DEBIAN) && readdirSync(DEBIAN).sort().at(-1);
  if (!version) throw new Error("PostgreSQL is missing. Run: apt-get install postgresql");
  const bin = (name: string) => join(DEBIAN, version, "bin", name);
  const folder = mkdtempSync(join(tmpdir(), "toolmask-postgres-"));
  // It refuses to run as root.
  const id = (flag: string) => Number(execFileSync("id", [flag, "nobody"]));
  const user = process.getuid!() === 0 ? { uid: id("-u"), gid: id("-g") } : undefined;
  if (user) chownSync(folder, user.uid, user.gid);
  const options = { ...user, cwd: folder };
  const locale = "--encoding=UTF8 --locale=C.UTF-8 --locale-provider=icu --icu-locale=en-US";
  const init = `--no-sync --auth=trust --username=shop ${locale}`.split(" ");
  execFileSync(bin("initdb"), [...init, "-D", folder], options);

  const port = await freePort();
  const settings = [
    "listen_addresses=127.0.0.1",
    `port=${port}`,
    "unix_socket_directories=",
    "fsync=off",
    "timezone=Asia/Kolkata",
    "datestyle=German",
  ];
  const args = ["-D", folder, ...settings.flatMap((setting) => ["-c", setting])];
  const server = spawn(bin("postgres"), args, { ...options, stdio: "ignore" });
  const exited = once(server, "exit");
  const close = async () => {
    await client.end({ timeout: 0 });
    server.kill("SIGINT");
    await exited;
    rmSync(folder, { recursive: true });
  };
  const url = `postgres://shop:unused@127.0.0.1:${port}/postgres`;
  const client = postgres(url, { onnotice: () => {} });
  await vi
    .waitFor(() => execFileSync(bin("pg_isready"), ["-h", "127.0.0.1", "-p", `${port}`]), 30_000)
    .catch((error) => close().then(() => Promise.reject(error)));
  return { url, client, close };
}
