import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import type { Recorded } from "./visit.ts";

const SCRIPT = join(import.meta.dirname, "wrk.lua");
const CONNECTIONS = 16;
const PATIENCE_SECONDS = 20;
// The script puts a new number of the same length, quotes included, in its place.
const ID = "@call@";

export interface Load {
  calls: number;
  seconds: number;
  p99Ms: number;
}

function rawRequest({ url, headers, body }: Recorded): string {
  const { host, pathname } = new URL(url);
  const message = JSON.parse(body);
  const text = message.jsonrpc ? JSON.stringify({ ...message, id: ID }) : body;
  const all = { host, ...headers, "content-length": Buffer.byteLength(text) };
  const lines = Object.entries(all).map(([name, value]) => `${name}: ${value}`);
  return [`POST ${pathname} HTTP/1.1`, ...lines, "", text].join("\r\n");
}

/** Repeats the request, and throws if any answer fails or lacks the mark. */
export async function wrk(request: Recorded, mark: string, seconds: number): Promise<Load> {
  const limit = `${Math.ceil(seconds) + PATIENCE_SECONDS}s`;
  const flags = ["-t1", `-c${CONNECTIONS}`, "-d", limit, "--timeout", limit, "-s", SCRIPT];
  const args = [...flags, request.url, "--", String(seconds), mark, rawRequest(request)];
  const { stdout } = await promisify(execFile)("wrk", args).catch((error) => {
    if (error.code !== "ENOENT") throw error;
    throw new Error("wrk is missing. On Debian or Ubuntu: sudo apt-get install wrk");
  });
  const fields = /^result\t([^]*)/m.exec(stdout)?.[1]?.split("\t");
  if (!fields) throw new Error(`wrk gave no result.\n${stdout}`);
  const [calls, elapsed, p99, failed] = fields.map(Number) as [number, number, number, number];
  if (failed > 0) throw new Error(`${failed} failures in ${calls} answers. ${fields[4]}`);
  if (elapsed === 0) throw new Error(`Some requests had no answer after ${limit}.`);
  return { calls, seconds: elapsed, p99Ms: p99 / 1000 };
}
