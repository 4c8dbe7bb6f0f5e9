import assert from "node:assert/strict";
import { HOST_SCOPE } from "../../shared/policy/keys.ts";
import { sha256 } from "../../shared/util/sha256.ts";
import { CLIENTS } from "../harness/clients.ts";
import type { ClientName, Era } from "../harness/clients.ts";
import type { Server } from "../harness/contenders.ts";
import type { WorkerSpec } from "../harness/workerd-config.ts";
import { quoteBody } from "./body.ts";
import { PRICE, TENANT, toolNames } from "./job.ts";

const KEY = "a-key-for-the-benchmark-alone-0123456789";
const keys = [{ caller: "bench", sha256: await sha256(KEY), scopes: [HOST_SCOPE], claims: {} }];

const PEERS: Record<string, Era[]> = {
  sdk2: ["2025", "2026"],
  sdk1: ["2025"],
  "mcp-lite": ["2025"],
  tmcp: ["2025", "2026"],
};

export const BASE_BYTES = 3000;

/** How a scenario differs from the base case. */
export interface Case {
  /** Default: gemini-cli. */
  client?: ClientName;
  tools?: number;
  bytes?: number;
  /** The body has characters beyond Latin-1 throughout. */
  unicode?: boolean;
  list?: boolean;
  /** Adds the row `bare-mcp`. */
  bare?: boolean;
}

/** The peers that speak a client's protocol era. */
export function peersOf(client: ClientName): string[] {
  return Object.keys(PEERS).filter((peer) => PEERS[peer]!.includes(CLIENTS[client]));
}

export function quoteUpstream(bytes = BASE_BYTES, unicode = false): WorkerSpec {
  return { main: "bench/quote/workers/upstream.ts", vars: { BODY: quoteBody(bytes, unicode) } };
}

/** The floor, toolmask, and each peer that fits the client both bare and with checks. */
export function quoteServers({
  client = "gemini-cli",
  tools = 1,
  bytes,
  unicode,
  list,
  bare,
}: Case = {}): Server[] {
  const upstream = quoteUpstream(bytes, unicode);
  const server = (entry: string, checks = false): Server => ({
    name: checks ? `${entry}+checks` : entry,
    workers: {
      main: {
        main: `bench/quote/workers/${entry}.ts`,
        define: { TOOLS: tools, CHECKS: checks },
        vars: { API_KEY: KEY, TOOLMASK_API_KEYS: JSON.stringify(keys) },
        services: { UPSTREAM: "upstream" },
      },
      upstream,
    },
    async prepare({ main }) {
      if (!checks && entry !== "toolmask" && entry !== "bare-mcp") return;
      const headers = { authorization: `Bearer ${KEY.toUpperCase()}` };
      const { status } = await fetch(`${main}/mcp`, { method: "POST", headers });
      assert.equal(status, 401, "It let a wrong key in.");
    },
    job: {
      client: entry === "floor" ? "plain" : client,
      headers: { authorization: `Bearer ${KEY}`, "x-tenant-id": TENANT },
      tool: "stock_price",
      arguments: { symbol: PRICE.symbol },
      verify: ({ structuredContent }) => assert.deepEqual(structuredContent, PRICE),
      tools: toolNames(tools),
      method: list ? "tools/list" : "tools/call",
      mark: list ? `"${toolNames(tools).at(-1)}"` : `"price":${PRICE.price}`,
    },
  });
  return [
    ...(list ? [] : [server("floor"), server("floor", true)]),
    ...(bare ? [server("bare-mcp")] : []),
    server("toolmask"),
    ...peersOf(client).flatMap((peer) => [server(peer), server(peer, true)]),
  ];
}
