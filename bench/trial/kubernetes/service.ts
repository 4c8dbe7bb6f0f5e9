import { spawn } from "node:child_process";
import { generateKeyPairSync, randomUUID } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { stat } from "node:fs/promises";
import { createServer } from "node:net";
import type { AddressInfo, Server } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pipeline } from "node:stream";
import { setTimeout } from "node:timers/promises";
import { connect } from "node:tls";
import { freePort } from "../../../test/support/gitea.ts";
import { install } from "../conda.ts";
import type { Service } from "../service.ts";
import { readEndpoints } from "./endpoints.ts";
import { OPERATOR, seed } from "./seed.ts";

const etcdFlags = (client: string, peer: string): string[] => [
  "--data-dir=etcd",
  `--listen-client-urls=${client}`,
  `--advertise-client-urls=${client}`,
  `--listen-peer-urls=${peer}`,
  `--initial-advertise-peer-urls=${peer}`,
  `--initial-cluster=default=${peer}`,
  "--unsafe-no-fsync",
  "--log-level=error",
];

const serverFlags = (etcd: string, port: number): string[] => [
  `--etcd-servers=${etcd}`,
  "--bind-address=127.0.0.1",
  "--advertise-address=127.0.0.1",
  `--secure-port=${port}`,
  // The reconciler refuses a loopback address.
  "--endpoint-reconciler-type=none",
  // No node has such an address, so the server never dials a kubelet.
  "--kubelet-preferred-address-types=ExternalDNS",
  "--cert-dir=.",
  "--token-auth-file=tokens.csv",
  "--authorization-mode=RBAC",
  "--service-account-issuer=https://127.0.0.1",
  "--service-account-key-file=accounts.key",
  "--service-account-signing-key-file=accounts.key",
  "--service-cluster-ip-range=10.96.0.0/16",
  // No controller runs that would lift this taint.
  "--disable-admission-plugins=TaintNodesByCondition",
  "--event-ttl=720h",
];

/** The API server speaks only TLS, with a certificate of its own. This offers it as plain HTTP. */
async function plainFront(port: number, certificate: string): Promise<Server> {
  const front = createServer((socket) => {
    const secure = connect({ host: "127.0.0.1", port, ca: readFileSync(certificate) });
    pipeline(socket, secure, socket, () => {});
  });
  await once(front.listen(0, "127.0.0.1"), "listening");
  return front;
}

async function until(ready: () => Promise<boolean>): Promise<void> {
  const deadline = Date.now() + 120_000;
  while (!(await ready().catch(() => false))) {
    if (Date.now() > deadline) throw new Error("The API server did not start.");
    await setTimeout(250);
  }
}

export async function kubernetesService(): Promise<Service> {
  const bin = install("kubernetes", "kube-apiserver", ["kubernetes-server", "etcd"]);
  const home = mkdtempSync(join(tmpdir(), "toolmask-kubernetes-"));
  const [admin, token] = [randomUUID(), randomUUID()];
  const { privateKey } = generateKeyPairSync("ec", { namedCurve: "P-256" });
  writeFileSync(join(home, "accounts.key"), privateKey.export({ type: "sec1", format: "pem" }));
  writeFileSync(
    join(home, "tokens.csv"),
    `${admin},admin,1,system:masters\n${token},${OPERATOR},2\n`,
  );
  const etcd = `http://127.0.0.1:${await freePort()}`;
  const peer = `http://127.0.0.1:${await freePort()}`;
  const port = await freePort();
  const children = Object.entries({
    etcd: etcdFlags(etcd, peer),
    "kube-apiserver": serverFlags(etcd, port),
  }).map(([program, flags]) =>
    spawn(join(bin, program), flags, {
      cwd: home,
      env: {},
      stdio: ["ignore", "inherit", "inherit"],
    }),
  );
  const exits = children.map((child) => once(child, "exit"));
  let front: Server | undefined;
  const close = async (): Promise<void> => {
    for (const child of children) child.kill("SIGKILL");
    await Promise.all(exits);
    rmSync(home, { recursive: true, force: true, maxRetries: 3 });
    front?.close();
  };

  try {
    const certificate = join(home, "apiserver.crt");
    await until(async () => (await stat(certificate)).size > 0);
    front = await plainFront(port, certificate);
    const api = `http://127.0.0.1:${(front.address() as AddressInfo).port}`;
    const headers = { authorization: `Bearer ${admin}` };
    await until(async () => (await fetch(`${api}/readyz`, { headers })).ok);
    await seed(api, headers.authorization);
    return {
      api,
      authorization: `Bearer ${token}`,
      endpoints: await readEndpoints(api, headers.authorization),
      worker: {
        config: join(import.meta.dirname, "wrangler.toml"),
        name: "kubernetes",
        vars: { KUBERNETES_URL: api, KUBERNETES_TOKEN: token },
      },
      close,
    };
  } catch (error) {
    await close();
    throw error;
  }
}
