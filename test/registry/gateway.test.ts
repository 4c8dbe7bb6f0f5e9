import { setTimeout as sleep } from "node:timers/promises";
import { beforeAll, describe, expect, test, vi } from "vitest";
import { CLIENTS, rpc } from "../support/clients.ts";
import { useGateway } from "./setup.ts";

const world = useGateway();
const V1 = { tools: [{ use: "order@1.0.0" }] };
const V2 = { tools: [{ use: "order@1.1.0" }] };
const order = { order_id: "1001" };
const list = async (agent: string, headers = {}) =>
  (
    await rpc(
      `${world.base}/agents/${agent}/mcp`,
      "tools/list",
      {},
      { authorization: "Bearer bot", ...headers },
    )
  ).text();

beforeAll(async () => {
  await world.narrow("order@1.0.0", { name: "order", description: "Old words.", pick: ["status"] });
  await world.narrow("order@1.1.0", {
    name: "order",
    description: "New words.",
    pick: ["status", "carrier"],
  });
  await world.publish("support", { ...V1, instructions: "Be brief." });
  await world.publish("search", {
    tools: [{ use: "search_everywhere@1.0.0" }],
    callers: [],
    scopes: ["bots"],
  });
});

describe.each(CLIENTS)("through the %s client", (version) => {
  test("an agent gets exactly its toolset", async () => {
    const mcp = await world.agent("support", version);
    expect([mcp.tools.map(({ name }: any) => name), mcp.client.getInstructions()]).toEqual([
      ["order"],
      "Be brief.",
    ]);
    expect((await mcp.call("order", order)).data).toEqual({ status: "shipped" });
    await expect(mcp.call("order_details", order)).rejects.toThrow("Unknown tool");
  });

  test("search everywhere merges its sources", async () => {
    const { data } = await (
      await world.agent("search", version)
    ).call("search_everywhere", { text: "anvil" });
    expect(data.results.slice(0, 3).map(({ source }: any) => source)).toEqual([
      "orders",
      "products",
      "questions",
    ]);
  });
});

test("only the listed callers get in, under the usual trust rules, and base masks have no URL", async () => {
  const status = async (path: string, key: string, headers = {}) =>
    (
      await rpc(
        world.base + path,
        "tools/call",
        { name: "order", arguments: order },
        { authorization: `Bearer ${key}`, ...headers },
      )
    ).status;
  expect(await status("/agents/support/mcp", "bot")).toBe(200);
  expect(await status("/agents/support/mcp", "editor")).toBe(403);
  expect(await status("/agents/support/mcp", "wrong")).toBe(401);
  expect(await status("/agents/support/mcp", "bot", { "x-tenant-id": "globex" })).toBe(403);
  expect(await status("/agents/nobody/mcp", "bot")).toBe(404);
  expect(await status("/mcp", "bot")).toBe(404);
});

test("a change is live within 10 s, in a busy gateway and an idle one, and others' lists stay the same", async () => {
  await Promise.all(["busy", "idle"].map((agent) => world.publish(agent, V1)));
  const [before] = await Promise.all(["support", "busy", "idle"].map((agent) => list(agent)));
  await Promise.all(["busy", "idle"].map((agent) => world.publish(agent, V2)));
  const waited = sleep(9000);
  await vi.waitFor(async () => expect(await list("busy")).toContain("New words."), {
    timeout: 10_000,
    interval: 200,
  });
  await waited;
  expect(await list("idle")).toContain("New words.");
  expect(await list("support")).toBe(before);
});

test("a split is sticky for a conversation, and each audit record names the version", async () => {
  await world.publish("trial", {
    tools: [{ use: "order@1.0.0", split: { use: "order@1.1.0", percent: 30 } }],
  });
  const ids = Array.from({ length: 200 }, (_, at) => ({ "x-conversation-id": `c${at}` }));
  const arms = () =>
    Promise.all(ids.map(async (id) => (await list("trial", id)).includes("New words.")));
  const first = await arms();
  expect(await arms()).toEqual(first);
  expect(Math.abs(first.filter(Boolean).length - 60)).toBeLessThan(20);
  for (const [arm, version] of [
    [true, "1.1.0"],
    [false, "1.0.0"],
  ] as const) {
    const { data } = await (
      await world.agent("trial", "2.x", ids[first.indexOf(arm)])
    ).call("order", order);
    expect("carrier" in data).toBe(arm);
    await vi.waitFor(
      () =>
        expect(JSON.parse(world.workers.logs.at(-1)!)).toMatchObject({
          agent: "trial",
          mask: "order",
          version,
        }),
      5000,
    );
  }
});

test("while the registry is down, a warm gateway serves the last good toolset", async () => {
  const before = await list("support");
  await world.publish("cold", V1);
  const db = await world.workers.miniflare.getD1Database("REGISTRY", "gateway");
  await db.exec("ALTER TABLE revisions RENAME TO away");
  await vi.waitFor(
    async () => {
      expect(await list("support")).toBe(before);
      expect(world.workers.logs.join()).toContain("registry_unread");
    },
    { timeout: 15_000, interval: 200 },
  );
  expect((await (await world.agent("support")).call("order", order)).data).toEqual({
    status: "shipped",
  });
  expect(await list("cold")).toContain("cannot be loaded");
  await db.exec("ALTER TABLE away RENAME TO revisions");
  expect(await list("cold")).toContain("Old words.");
});

test("a gateway follows a database that is restored to an earlier time", async () => {
  await world.publish("restored", V1);
  await world.publish("restored", V2);
  expect(await list("restored")).toContain("New words.");
  const db = await world.workers.miniflare.getD1Database("REGISTRY", "gateway");
  await db.exec("DELETE FROM revisions WHERE agent = 'restored' AND number = 2");
  await vi.waitFor(async () => expect(await list("restored")).toContain("Old words."), {
    timeout: 10_000,
    interval: 200,
  });
});

test("an agent's call is approved on the gateway's page", async () => {
  await world.narrow("asking@1.0.0", { name: "asking", confirm: "Look?", pick: ["status"] });
  await world.publish("careful", { tools: [{ use: "asking@1.0.0" }] });
  const { call } = await world.agent("careful", "1.x");
  const { text, _meta } = await call("asking", order);
  const link = /http:\S+/.exec(text)![0];
  expect(link).toContain(`${world.base}/account/`);
  const pressed = await fetch(
    `${link}/view?action=approve&value=${_meta["toolmask/approval"].id}`,
    {
      method: "POST",
      headers: { authorization: "Bearer bot" },
    },
  );
  expect(await pressed.text()).toContain("on careful");
  expect((await call("asking", order)).data).toEqual({ status: "shipped" });
});
