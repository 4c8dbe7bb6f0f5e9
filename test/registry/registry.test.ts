import { beforeAll, describe, expect, test } from "vitest";
import { startGateway, useGateway } from "./setup.ts";

const world = useGateway();
const V1 = { tools: [{ use: "order@1.0.0" }] };
const V2 = { tools: [{ use: "order@1.1.0" }] };
const statuses = async (agent: string) =>
  (await world.ok("reader", "GET", `/agents/${agent}`)).map(({ status }: any) => status);

beforeAll(async () => {
  await world.narrow("order@1.0.0", { name: "order", pick: ["status"] });
  await world.narrow("order@1.1.0", {
    name: "order",
    description: "New words.",
    pick: ["status", "carrier"],
  });
});

describe("versions", () => {
  test("deployed masks are recorded with their contracts", async () => {
    expect(await world.ok("reader", "GET", "/versions/order_details@1.0.0")).toMatchObject({
      definition: { kind: "deployed" },
      state: "ok",
      contract: { labels: ["private"], effect: "read", tool: { name: "order_details" } },
    });
    expect((await world.ok("reader", "GET", "/versions/order@1.0.0")).author).toBe("editor");
  });

  test("a version never changes, and publishing the same again is harmless", async () => {
    await world.narrow("order@1.0.0", { pick: ["status"], name: "order" });
    await expect(world.narrow("order@1.0.0", { name: "order", pick: ["carrier"] })).rejects.toThrow(
      /409.*Raise the version/,
    );
    await expect(world.narrow("order_details@1.0.0", {}, "order@1.0.0")).rejects.toThrow(
      /422.*of itself/,
    );
    await expect(world.narrow("search_orders@1.0.0", {})).rejects.toThrow("409");
  });

  test.each([
    ["bad@1.0.0", { pick: ["fraud_score"] }, undefined, /422.*no field \\"fraud_score/],
    ["bad@1.0.0", { drop: { private: "No." } }, undefined, /400.*drop: no such option/],
    [
      "bad@1.0.0",
      { arguments: { order_id: { name: "api_key" } } },
      undefined,
      /422.*"rule":"secret"/,
    ],
    ["bad@1.0.0", {}, "missing@1.0.0", /422.*no version missing@1.0.0/],
    ["Bad@1", {}, undefined, /400.*must look like/],
  ])("%s %j is refused", async (ref, spec, base, message) => {
    await expect(world.narrow(ref, spec, base)).rejects.toThrow(message);
    expect((await world.api("reader", "GET", "/versions/bad@1.0.0")).status).toBe(404);
  });

  test("specs cannot multiply into a flood of calls", async () => {
    const fan = (ref: string, mask: string) => {
      const steps = Array.from({ length: 20 }, (_, at) => ({
        name: `s${at}`,
        mask,
        hide: true,
        arguments: { order_id: { from: "input.order_id" } },
      }));
      return world.api("editor", "PUT", `/versions/${ref}`, {
        definition: { kind: "combine", spec: { name: "fan", description: "Fan.", steps } },
      });
    };
    expect((await fan("fan@1.0.0", "order@1.0.0")).status).toBe(200);
    expect((await fan("fan@2.0.0", "fan@1.0.0")).body.error.message).toContain("over 100 masks");
  });

  test("two versions can be compared", async () => {
    const diff = await world.ok("reader", "GET", "/versions/order@1.1.0/diff/order@1.0.0");
    expect(diff).toContainEqual({
      path: ["tool", "description"],
      breaking: false,
      before: expect.any(String),
      after: "New words.",
    });
  });
});

test.each([
  ["bot", "GET", "/versions", "read"],
  ["reader", "PUT", "/versions/a@1.0.0", "edit"],
  ["approver", "POST", "/agents/a", "edit"],
  ["approver", "POST", "/import", "edit"],
  ["editor", "POST", "/agents/a/1/approve", "approve"],
  ["both", "POST", "/try", "try"],
])("%s may not %s %s", async (key, method, path, right) => {
  expect(await world.api(key, method, path)).toEqual({
    status: 403,
    body: { error: { message: `This needs the scope registry:${right}.` } },
  });
});

test("an editor tries a draft as themselves", async () => {
  const tool = { kind: "narrow", base: "order_details@1.0.0", spec: { pick: ["status"] } };
  const { result } = await world.ok("editor", "POST", "/try", {
    tool,
    arguments: { order_id: "1001" },
  });
  expect(result.structuredContent).toEqual({ status: "shipped" });
});

describe("approval", () => {
  test("a private toolset waits for a second person, and for this very content", async () => {
    const { number, digest, status } = await world.ok("both", "POST", "/agents/waits", {
      toolset: V1,
      parent: 0,
    });
    const approve = (key: string, given: string) =>
      world.api(key, "POST", `/agents/waits/${number}/approve`, { digest: given });
    expect(status).toBe("pending");
    await expect(world.agent("waits")).rejects.toThrow("No toolset is published");
    expect((await approve("both", digest)).body.error.message).toContain("second person");
    expect((await approve("approver", (await world.propose("waits", V2)).digest)).status).toBe(409);
    expect((await approve("approver", digest)).body).toMatchObject({
      status: "live",
      approver: "approver",
    });
    expect((await approve("approver", digest)).status).toBe(409);
    expect(await statuses("waits")).toEqual(["stale", "live"]);
  });

  test("a harmless toolset goes live at once, unless it replaces a private one", async () => {
    const harmless = { tools: [{ use: "price_history@1.0.0" }] };
    expect((await world.propose("prices", harmless)).status).toBe("live");
    await world.publish("prices", V1);
    expect((await world.propose("prices", harmless)).status).toBe("pending");
  });

  test("a rejected change cannot be approved", async () => {
    const { number, digest } = await world.propose("rejects", V1);
    await world.ok("approver", "POST", `/agents/rejects/${number}/reject`);
    expect(
      (await world.api("approver", "POST", `/agents/rejects/${number}/approve`, { digest })).status,
    ).toBe(409);
    expect(
      (await world.api("approver", "POST", `/agents/rejects/${number}/rollback`, { parent: 0 }))
        .body.error.message,
    ).toContain("never live");
  });

  test("the diff shows the approver what no list would, such as a fixed value", async () => {
    await world.publish("diffs", V1);
    await world.narrow("order@1.2.0", {
      name: "order",
      arguments: { order_id: { fixed: "1002" } },
    });
    const { number } = await world.propose("diffs", { tools: [{ use: "order@1.2.0" }] });
    const { diff } = await world.ok("approver", "GET", `/agents/diffs/${number}`);
    expect(JSON.stringify(diff)).toContain('"fixed":"1002"');
  });

  test("an approver rolls back alone, and an editor's rollback waits", async () => {
    await world.publish("rolls", V1);
    await world.publish("rolls", V2);
    const back = (key: string) => world.ok(key, "POST", "/agents/rolls/1/rollback", { parent: 2 });
    expect((await back("editor")).status).toBe("pending");
    expect(await back("approver")).toMatchObject({ status: "live", toolset: V1 });
  });
});

test("of concurrent edits one goes live, and each other is kept and told", async () => {
  const edit = (at: number) => ({
    toolset: { tools: [{ use: "price_history@1.0.0" }], instructions: `Edit ${at}` },
    parent: 0,
  });
  const answers = await Promise.all(
    Array.from({ length: 12 }, (_, at) => world.api("editor", "POST", "/agents/busy", edit(at))),
  );
  expect(answers.map(({ status }) => status).sort((a, b) => a - b)).toEqual([
    200,
    ...Array(11).fill(409),
  ]);
  const history = await world.ok("reader", "GET", "/agents/busy");
  expect(new Set(history.map(({ toolset }: any) => toolset.instructions)).size).toBe(12);
  expect(history.filter(({ live_at }: any) => live_at)).toHaveLength(1);
});

test.each([
  [{ tools: [...V1.tools, ...V2.tools] }, "Two tools are named order"],
  [
    { tools: [{ use: "order@1.0.0", split: { use: "search_orders@1.0.0", percent: 5 } }] },
    "must be named order",
  ],
  [{ tools: [{ use: "order@9.0.0" }] }, "no version order@9.0.0"],
])("the toolset %j is refused", async (toolset, message) => {
  await expect(world.propose("refused", toolset)).rejects.toThrow(message);
});

test("an export imports into another registry, through its checks and approvals", async () => {
  await world.narrow("aaa@1.0.0", {}, "order@1.1.0");
  await world.publish("moves", { tools: [{ use: "aaa@1.0.0" }] });
  const exported = await world.ok("reader", "GET", "/export");
  const other = await startGateway();
  try {
    const results = await other.ok("editor", "POST", "/import", exported);
    expect(results.filter(({ error }: any) => error)).toEqual([]);
    expect(results).toContainEqual({ name: "moves", status: "pending" });
    const kept = ({ versions }: any) =>
      versions.map(({ ref, definition, contract }: any) => ({ ref, definition, contract }));
    expect(kept(await other.ok("reader", "GET", "/export"))).toEqual(kept(exported));
    expect(
      (await other.api("editor", "POST", "/import", { ...exported, format: 2 })).body.error.message,
    ).toContain("later toolmask");
  } finally {
    await other.workers.close();
  }
});
