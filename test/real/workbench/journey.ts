import { expect, test, vi } from "vitest";
import { rpc } from "../../support/clients.ts";
import { opener } from "./bench.ts";
import type { Bench } from "./bench.ts";
import { at, audit, button, link, sees, tabTo } from "./browser.ts";

/** From the sign-in to a roll back, over the gateway that ships. It starts with no agents. */
export function journeyTests({ person, shipped: world }: Bench) {
  const open = opener(person, world);
  const list = async (agent: string) =>
    (
      await rpc(
        `${world.base}/agents/${agent}/mcp`,
        "tools/list",
        {},
        { authorization: "Bearer bot" },
      )
    ).text();
  const served = (description: string, data: object) =>
    vi.waitFor(
      async () => {
        const mcp = await world.agent("support");
        expect(mcp.tools).toMatchObject([{ name: "order", description }]);
        expect((await mcp.call("order", { order_id: "1001" })).data).toEqual(data);
      },
      { timeout: 10_000, interval: 500 },
    );

  test("only the sign-in page shows without a key that may read", async () => {
    const page = await person(`${world.base}/registry`);
    await audit(page, "sign-in");
    for (const [key, why] of [
      ["wrong", "The key is not valid."],
      ["bot", "This needs the scope registry:read."],
    ]) {
      await page.getByLabel("Key or token").fill(key);
      await button(page, "Sign in").click();
      await sees(page, why);
      expect(await page.locator("nav, main:not(#door)").count()).toBe(0);
    }
    expect((await fetch(`${world.base}/registry/api/versions`)).status).toBe(401);

    const reader = await open("reader", "tools/order_details@1.0.0");
    await sees(reader, "A call needs the scope registry:try.");
    const headers = { authorization: "Bearer reader" };
    const init = { method: "POST", headers, body: '{"toolset":{"tools":[]},"base":0}' };
    expect((await fetch(`${world.base}/registry/api/agents/mine`, init)).status).toBe(403);
    await button(reader, "Sign out").click();
    await at(reader, "Sign in to the workbench");
    expect(await reader.evaluate(() => sessionStorage.length)).toBe(0);
  });

  test("unsaved edits are still there after a visit to another page", async () => {
    const page = await open("editor", "tools/order_details@1.0.0");
    await link(page, "Make a variant").click();
    await page.getByLabel("Description").fill("Half written.");
    await link(page, "Agents").click();
    await page.getByLabel("Description").waitFor({ state: "detached" });
    await page.goBack();
    expect(await page.getByLabel("Description").inputValue()).toBe("Half written.");
  });

  test("a new user makes a tool, changes it for one agent, and rolls it back", async () => {
    const page = await open("editor");
    await audit(page, "welcome");
    await link(page, "Choose a tool").click();
    await at(page, "Tools");
    await audit(page, "tools");
    await link(page, "order_details@1.0.0").click();
    await link(page, "Make a variant").click();
    await page.getByLabel("Tool name").fill("order");
    await page.getByLabel("Description").fill("The status of one order.");
    await button(page, "Tick none").click();
    await sees(page, "Tick at least one field");
    await page.getByRole("checkbox", { name: "status" }).check();
    await sees(page, "order@1.0.0");
    await button(page, "Save version").click();
    await at(page, "order@1.0.0");
    await page.getByLabel("Agent").fill("support");
    await button(page, "Give it this tool").click();
    await sees(page, "Nobody may call it yet.");
    await page.getByLabel("Callers").fill("bot");
    await button(page, "Publish").click();
    await sees(page, "A second person must approve it.");
    const second = await person(page.url(), "approver");
    await button(second, "Approve").click();
    await at(second, "support");
    await served("The status of one order.", { status: "shipped" });
    await world.publish("billing", { tools: [{ use: "order@1.0.0" }] });
    const before = { support: await list("support"), billing: await list("billing") };
    expect(before.billing).toContain("The status of one order.");

    // By keyboard alone, from here to the approval.
    await tabTo(link(page, "Agents"), "Enter");
    await tabTo(link(page, "support"), "Enter");
    await tabTo(link(page, "Edit order"), "Enter");
    await tabTo(page.getByLabel("Description"), "ControlOrMeta+A");
    await page.keyboard.type("The status and carrier of one order.");
    await tabTo(page.getByRole("checkbox", { name: "carrier" }), "Space");
    await sees(page, "order@1.1.0");
    await audit(page, "variant");
    await tabTo(button(page, "Save version"), "Enter");
    await tabTo(page.getByLabel("Note"), "End");
    await page.keyboard.type("Customers ask who delivers.");
    await audit(page, "toolset");
    await tabTo(button(page, "Publish"), "Enter");
    await at(page, "support, revision 2");
    expect(await button(page, "Approve").count()).toBe(0);
    expect(await list("support")).toBe(before.support);

    await tabTo(link(second, "Agents"), "Enter");
    await at(second, "Agents");
    await audit(second, "agents");
    await tabTo(link(second, "Review revision 2 of support"), "Enter");
    await at(second, "support, revision 2");
    await sees(second, "order@1.1.0");
    expect(await second.locator("ins:visible").allTextContents()).toEqual([
      "1",
      "and carrier ",
      "string or null",
    ]);
    await audit(second, "review");
    await tabTo(button(second, "Approve"), "Enter");
    await at(second, "support");
    await audit(second, "agent");
    await served("The status and carrier of one order.", {
      status: "shipped",
      carrier: expect.any(String),
    });
    expect(await list("billing")).toBe(before.billing);

    await link(second, "Revision 1").click();
    await button(second, "Roll back to revision 1").click();
    await sees(second, "Revision 3 is live.");
    await served("The status of one order.", { status: "shipped" });
    expect({ support: await list("support"), billing: await list("billing") }).toEqual(before);
  }, 120_000);

  test("a host tries a call with a system header, compares versions and sees who is affected", async () => {
    await world.narrow("state@1.0.0", { name: "state", pick: ["status"] });
    await world.narrow("state@1.1.0", { name: "state", pick: ["status", "total_cents"] });
    await world.publish("tracker", { tools: [{ use: "state@1.1.0" }] });
    await world.publish("finder", { tools: [{ use: "search_everywhere@1.0.0" }] });
    const page = await open("host", "tools/state@1.1.0");
    await page.getByLabel("order_id").fill("1001");
    await button(page, "Call").click();
    await sees(page, "x-tenant-id is missing");
    await page.getByLabel("Header x-tenant-id").fill("acme");
    await button(page, "Call").click();
    await sees(page, "What the model gets");
    const [raw, masked] = await page.locator(".result pre").allTextContents();
    expect(raw).toContain("warehouse");
    expect(JSON.parse(masked)).toEqual({ status: "shipped", total_cents: expect.any(Number) });
    await audit(page, "tool");
    await link(page, "Compare").click();
    await sees(page, "Returns total_cents");
    await audit(page, "compare");

    await link(page, "Graph").click();
    await at(page, "Graph");
    await audit(page, "graph");
    await link(page, "mask order_details@1.0.0").click();
    const affected = await page.getByRole("region", { name: "Affected" }).innerText();
    expect([affected.includes("tracker"), affected.includes("finder")]).toEqual([true, false]);
    await audit(page, "affected");
  });
}
