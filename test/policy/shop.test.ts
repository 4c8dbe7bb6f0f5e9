import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { CLIENTS, connect, HOST_KEYS } from "../support/clients.ts";
import { startWorkers } from "../support/workers.ts";
import type { Workers } from "../support/workers.ts";
import { chat, withPerson } from "./setup.ts";

const TOOLS = { inbox: "read_inbox", customers: "list_customers", blog: "publish_post" };
const REFUSED = /private data \(from list_customers\) and untrusted data \(from read_inbox\), so/;
const persist = mkdtempSync(join(tmpdir(), "toolmask-policy-"));
const start = () =>
  startWorkers({
    only: [...Object.keys(TOOLS), "refunds"],
    vars: { TOOLMASK_API_KEYS: HOST_KEYS },
    persist,
  });

let workers: Workers;
beforeAll(async () => void (workers = await start()));
afterAll(async () => {
  await workers.close();
  rmSync(persist, { recursive: true });
});

async function use(worker: keyof typeof TOOLS, headers: object, version = "2.x") {
  const { call, close } = await connect(workers.url(worker), version, headers);
  return call(TOOLS[worker], worker === "blog" ? { text: "News" } : {}).finally(close);
}

describe.each(CLIENTS)("through the %s client", (version) => {
  test.each([
    ["inbox", "customers"],
    ["customers", "inbox"],
  ] as const)(
    "%s and then %s close the blog, for that conversation alone",
    async (first, second) => {
      const headers = chat();
      expect((await use(first, headers, version)).text).toMatch(/\ntotal: \d+$/);
      const { id } = (await use("blog", headers, version)).data;
      expect((await use(second, headers, version)).text).toContain("may now be refused");
      expect((await use("blog", headers, version)).text).toMatch(REFUSED);
      expect((await use("blog", chat(), version)).data).toEqual({ id: id + 1 });
    },
  );

  test("of parallel reads one closes the blog, and no parallel post gets through", async () => {
    const headers = chat();
    const reads = await Promise.all(
      (["inbox", "customers", "inbox", "customers"] as const).map((one) =>
        use(one, headers, version),
      ),
    );
    expect(reads.filter(({ text }) => text.includes("may now be refused"))).toHaveLength(1);
    const posts = await Promise.all([1, 2, 3].map(() => use("blog", headers, version)));
    for (const { text } of posts) expect(text).toMatch(REFUSED);
  });
});

test("taint outlasts a restart", async () => {
  const headers = chat();
  expect((await use("inbox", headers)).text).toContain("\ntotal: 2");
  expect((await use("customers", headers)).text.split("\n").slice(0, 3)).toEqual([
    "|id|country|payment_plan|",
    "|-|-|-|",
    "|c4|US|monthly|",
  ]);
  await workers.close();
  workers = await start();
  expect((await use("blog", headers)).text).toMatch(REFUSED);
  expect((await use("blog", chat())).isError).toBeFalsy();
});

test("refund_order works only after verify_customer, for that customer, once approved", async () => {
  const { call, asked } = await withPerson(workers.url("refunds"), chat());
  const refund = (order_id: string) => call("refund_order", { order_id });
  const email = "Workshop1@example.com";
  expect((await call("verify_customer", { email, code: "234200" })).text).toContain("do not match");
  expect((await refund("1001")).text).toContain("Call verify_customer first");
  expect(asked).toEqual([]);
  expect((await call("verify_customer", { email, code: "481516" })).text).toBe('{"verified":true}');
  expect((await refund("1002")).text).toContain("has no such order");
  expect((await refund("1001")).data).toEqual({ refunded_cents: 18156, currency: "USD" });
  expect(asked.at(-1)).toContain("Refund order 1001 to customer c1 in full?");
  expect((await refund("1001")).text).toContain("refunded already");
});

test("an approval is void when another customer is verified meanwhile", async () => {
  const { client, call } = await withPerson(workers.url("refunds"), chat());
  await call("verify_customer", { email: "workshop1@example.com", code: "481516" });
  client.setRequestHandler("elicitation/create", async () => {
    await call("verify_customer", { email: "workshop2@example.com", code: "234200" });
    return { action: "accept", content: { approve: true } };
  });
  await expect(call("refund_order", { order_id: "1002" })).rejects.toThrow("for other arguments");
});
