import { request } from "node:http";
import { vi } from "vitest";
import { HOST_KEY } from "./clients.ts";

/** Starts a call and resets its connection once `started` passes: workerd notices only a reset. */
export async function leaveDuring(url: string, params: object, started: () => void, more = {}) {
  const headers = {
    authorization: `Bearer ${HOST_KEY}`,
    "content-type": "application/json",
    accept: "application/json, text/event-stream",
    ...more,
  };
  const call = request(url, { method: "POST", headers, agent: false }).on("error", () => {});
  call.end(JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params }));
  await vi.waitFor(started, { timeout: 10_000 });
  call.socket!.resetAndDestroy();
}
