import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { getRequestListener } from "@hono/node-server";
import type { McpUpstream } from "../../shared/tooling.ts";
import { bridgeApp } from "./app.ts";
import { resolveLaunch } from "./launch.ts";
import { createSessions } from "./sessions.ts";
import type { SessionsOptions } from "./sessions.ts";

type Defaulted = "idleMs" | "maxSessions";

export interface BridgeOptions
  extends Omit<SessionsOptions, Defaulted>, Partial<Pick<SessionsOptions, Defaulted>> {
  key: string;
  /** Default: 127.0.0.1. */
  host?: string;
  /** Default: a free one. */
  port?: number;
}

export interface Bridge {
  url: string;
  close: () => Promise<void>;
}

// The Worker ends an idle session itself; the bridge's limit is for when that is never heard.
const IDLE_MARGIN_MS = 60_000;
const IDLE_MS = 600_000;
const MAX_TIMER_MS = 2 ** 31 - 1;

/** Serves a stdio server over HTTP. No process starts before a caller needs one. */
export async function startBridge(given: BridgeOptions): Promise<Bridge> {
  const { host = "127.0.0.1", port = 0, maxSessions = 16 } = given;
  const idleMs = Math.min(given.idleMs ?? IDLE_MS + IDLE_MARGIN_MS, MAX_TIMER_MS);
  const options = { ...given, idleMs, maxSessions };
  const sessions = createSessions(options);
  const { fetch } = bridgeApp(sessions, options);
  const listener = getRequestListener(fetch, { overrideGlobalObjects: false });
  const server = createServer((request, response) => void listener(request, response));
  // Longer than its clients' and proxies', or a call could meet a connection as it closes.
  server.keepAliveTimeout = 120_000;
  await once(server.listen(port, host), "listening").catch((cause: unknown) => {
    throw new Error(`The bridge cannot listen on port ${port} of ${host}`, { cause });
  });
  const { port: bound } = server.address() as AddressInfo;
  return {
    url: `http://${host.includes(":") ? `[${host}]` : host}:${bound}/mcp`,
    async close() {
      server.close().closeAllConnections();
      await sessions.close();
    },
  };
}

/** How to bridge an upstream that has `stdio`. */
export function bridgeOptions(
  root: string,
  { options, stateful }: McpUpstream,
  vars: Record<string, unknown>,
  log: (line: string) => void,
): Omit<BridgeOptions, "key"> {
  return {
    launch: () => resolveLaunch(root, options.stdio!, vars),
    stateful,
    idleMs: (options.idleMs ?? IDLE_MS) + IDLE_MARGIN_MS,
    log: (line) => log(`${options.name}: ${line}`),
  };
}
