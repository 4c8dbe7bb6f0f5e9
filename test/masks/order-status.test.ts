import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { CLIENTS, connect, HOST_KEYS, keyEntry } from "../support/clients.ts";
import { startWorkers } from "../support/workers.ts";
import type { Workers } from "../support/workers.ts";

const ORDER_1001 = {
  acme: {
    status: "shipped",
    items: [
      { name: "Anvil, 20 kg", quantity: 1 },
      { name: "Rope, 30 m", quantity: 2 },
    ],
    carrier: "UPS",
    tracking_number: "ACME-TRACK-1001",
    expected_on: "2026-12-18",
  },
  globex: {
    status: "paid",
    items: [{ name: "Bench centrifuge", quantity: 1 }],
    expected_on: "2026-12-22",
  },
};

let workers: Workers;
beforeAll(async () => {
  const keys = [
    ...HOST_KEYS,
    keyEntry("plain-key", "plain"),
    keyEntry("acme-key", "acme-agent", [], { tenant: "acme" }),
  ];
  workers = await startWorkers({
    only: ["order-status"],
    vars: { TOOLMASK_API_KEYS: JSON.stringify(keys) },
  });
});
afterAll(() => workers.close());

describe.each(CLIENTS)("order_status through the %s client", (version) => {
  const as = (headers: object) => connect(workers.url("order-status"), version, headers);
  const ask = async (headers: object, args: object = { order_id: "1001" }) =>
    (await as(headers)).call("order_status", args);

  test("200 interleaved calls from two tenants never cross", async () => {
    const acme = await as({ "x-tenant-id": "acme" });
    const globex = await as({ "x-tenant-id": "globex" });
    const results = await Promise.all(
      Array.from({ length: 200 }, (_, n) =>
        (n % 2 ? globex : acme).call("order_status", { order_id: "1001" }),
      ),
    );
    for (const [n, result] of results.entries()) {
      const order = n % 2 ? ORDER_1001.globex : ORDER_1001.acme;
      expect(result.data).toEqual(order);
      expect(JSON.parse(result.text)).toEqual(order);
    }
  });

  test("another tenant's order does not exist", async () => {
    expect((await ask({ "x-tenant-id": "globex" }, { order_id: "2001" })).data.status).toBe(
      "cancelled",
    );
    const result = await ask({ "x-tenant-id": "acme" }, { order_id: "2001" });
    expect(result.isError).toBe(true);
    expect(result.text).toContain("There is no order 2001.");
  });

  test("a key without the host scope cannot choose a tenant", async () => {
    const plain = { authorization: "Bearer plain-key", "x-tenant-id": "acme" };
    await expect(ask(plain)).rejects.toThrow("Only a caller with the scope toolmask:host");
  });

  test("a key with a tenant claim gets that tenant and no other", async () => {
    const authorization = "Bearer acme-key";
    expect((await ask({ authorization })).data).toEqual(ORDER_1001.acme);
    await expect(ask({ authorization, "x-tenant-id": "globex" })).rejects.toThrow("contradicts");
  });

  test("the model cannot choose a tenant", async () => {
    const result = await ask(
      { "x-tenant-id": "acme" },
      { order_id: "1001", "x-tenant-id": "globex" },
    );
    expect(result.isError).toBe(true);
    expect(result.text).not.toContain("centrifuge");
  });
});
