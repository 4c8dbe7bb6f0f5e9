import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { freePort } from "../../../test/support/gitea.ts";
import { install } from "../conda.ts";
import type { Service } from "../service.ts";
import { readEndpoints } from "./endpoints.ts";
import { seed } from "./seed.ts";

const USER = "operator";

const settings = (port: number, password: string): string => `
listeners.tcp = none
management.tcp.ip = 127.0.0.1
management.tcp.port = ${port}
distribution.listener.interface = 127.0.0.1
collect_statistics_interval = 1000
default_user = ${USER}
default_pass = ${password}
`;

export async function rabbitmqService(): Promise<Service> {
  const bin = install("rabbitmq", "rabbitmq-server", ["rabbitmq-server"]);
  const home = mkdtempSync(join(tmpdir(), "toolmask-rabbitmq-"));
  const port = await freePort();
  const password = randomUUID();
  writeFileSync(join(home, "rabbitmq.conf"), settings(port, password));
  writeFileSync(join(home, "plugins"), "[rabbitmq_management].");
  const env = {
    PATH: bin + delimiter + process.env.PATH,
    HOME: home,
    LANG: "C.UTF-8",
    ERL_EPMD_ADDRESS: "127.0.0.1",
    ERL_EPMD_PORT: String(await freePort()),
    RABBITMQ_DIST_PORT: String(await freePort()),
    RABBITMQ_NODENAME: "rabbit@localhost",
    RABBITMQ_CONFIG_FILE: join(home, "rabbitmq.conf"),
    RABBITMQ_ENABLED_PLUGINS_FILE: join(home, "plugins"),
    RABBITMQ_MNESIA_BASE: join(home, "data"),
    RABBITMQ_LOG_BASE: join(home, "log"),
    // One scheduler that does not spin, so that an idle broker uses little CPU.
    RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS: "+S 1:1 +sbwt none +sbwtdcpu none +sbwtdio none",
  };
  // Without an epmd of its own, the broker starts one that outlives it.
  const children = ["epmd", "rabbitmq-server"].map((program) =>
    spawn(program, { env, detached: true, stdio: ["ignore", "inherit", "inherit"] }),
  );
  const exits = children.map((child) => once(child, "exit"));
  const close = async (): Promise<void> => {
    for (const { pid, exitCode } of children) if (exitCode === null) process.kill(-pid!, "SIGKILL");
    await Promise.all(exits);
    rmSync(home, { recursive: true, force: true, maxRetries: 3 });
  };

  const url = `http://127.0.0.1:${port}`;
  const api = `${url}/api`;
  const authorization = `Basic ${btoa(`${USER}:${password}`)}`;
  try {
    await seed(api, authorization);
    return {
      api,
      authorization,
      endpoints: await readEndpoints(api),
      worker: {
        config: join(import.meta.dirname, "wrangler.toml"),
        name: "rabbitmq",
        vars: { RABBITMQ_URL: url, RABBITMQ_USER: USER, RABBITMQ_PASSWORD: password },
      },
      close,
    };
  } catch (error) {
    await close();
    throw error;
  }
}
