import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { Agent, request } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { inspect } from "../../bench/harness/inspect.ts";
import { writeConfig } from "../../bench/harness/workerd-config.ts";
import { launch } from "../../bench/harness/workerd.ts";
import { listen } from "../cli/project.ts";
import { HOST_KEY, HOST_KEYS } from "../support/clients.ts";

const CALLS = 100_000;
const AT_ONCE = 64;
// Compiled code and caches grow over the first calls.
const WARM_UP = 20_000;
const MAX_BYTES_A_CALL = 8;

const agent = new Agent({ keepAlive: true });

/** Odd calls are of 2026-07-28 and even ones of 2025-11-25. Real clients would be too slow. */
async function call(url: string, n: number): Promise<any> {
  const version = n % 2 ? "2026-07-28" : "2025-11-25";
  const _meta = {
    "io.modelcontextprotocol/protocolVersion": version,
    "io.modelcontextprotocol/clientCapabilities": {},
  };
  const headers = {
    authorization: `Bearer ${HOST_KEY}`,
    accept: "application/json, text/event-stream",
    "content-type": "application/json",
    "mcp-protocol-version": version,
    "mcp-method": "tools/call",
    "mcp-name": "echo",
    "x-tenant-id": `tenant-${n}`,
  };
  const params = { name: "echo", arguments: { id: `id-${n}` }, ...(n % 2 && { _meta }) };
  const body = JSON.stringify({ jsonrpc: "2.0", id: n, method: "tools/call", params });
  const [response] = await once(
    request(url, { method: "POST", agent, headers }).end(body),
    "response",
  );
  return json(response);
}

/** What the isolate still holds after a full collection. */
async function heapBytes(inspector: string) {
  // An open session is sent every log line, so it lasts only for the reading.
  using session = await inspect(inspector);
  // Taking a snapshot collects garbage.
  await session.send("HeapProfiler.takeHeapSnapshot");
  const usage = await session.send<Record<string, number>>("Runtime.getHeapUsage");
  return usage.usedSize! + usage.embedderHeapUsedSize! + usage.backingStorageSize!;
}

test(
  "100,000 calls, 64 at a time, each get their own answer and leave nothing behind",
  { timeout: 600_000 },
  async () => {
    const API_URL = await listen(({ url }, response) => {
      const answer = () =>
        response.setHeader("content-type", "application/json").end(JSON.stringify({ path: url }));
      // Some answers are late, so that calls overtake each other.
      if (url!.endsWith("7")) setTimeout(answer, 20);
      else answer();
    });
    const folder = mkdtempSync(join(tmpdir(), "toolmask-soak-"));
    onTestFinished(() => rmSync(folder, { recursive: true }));
    const vars = { API_URL, API_KEY: "upstream-key", TOOLMASK_API_KEYS: JSON.stringify(HOST_KEYS) };
    const workers = { main: { main: "test/real/conformance/soak-worker.ts", vars } };
    await using running = await launch(await writeConfig(folder, workers), workers, true);

    let next = 0;
    let right = 0;
    async function lane(until: number) {
      while (next < until) {
        const n = next++;
        const answer = await call(`${running.origins.main}/mcp`, n);
        const { structuredContent, resultType } = answer.result ?? {};
        const own = answer.id === n && structuredContent?.path === `/tenant-${n}/id-${n}`;
        const ownEra = resultType === (n % 2 ? "complete" : undefined);
        if (!own || !ownEra) throw new Error(`Call ${n} got ${JSON.stringify(answer)}`);
        right++;
      }
    }
    async function heapAfter(calls: number) {
      await Promise.all(Array.from({ length: AT_ONCE }, () => lane(calls)));
      return heapBytes(running.origins.inspector!);
    }

    const warm = await heapAfter(WARM_UP);
    const last = await heapAfter(CALLS);
    console.log(`Heap: ${warm} bytes after ${WARM_UP} calls, ${last} after ${CALLS}.`);
    expect(right).toBe(CALLS);
    expect((last - warm) / (CALLS - WARM_UP)).toBeLessThan(MAX_BYTES_A_CALL);
  },
);
