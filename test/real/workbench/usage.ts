import type { Page } from "playwright-core";
import { expect, test } from "vitest";
import { rpc } from "../../support/clients.ts";
import { opener } from "./bench.ts";
import type { Bench } from "./bench.ts";
import { at, audit, button, link, sees } from "./browser.ts";

export function usageTests({ person, shipped: world, large }: Bench) {
  const open = opener(person, world);
  const ask = async (agent: string, conversation: number, method: string, params: object) => {
    const headers = { authorization: "Bearer bot", "x-conversation-id": `talk-${conversation}` };
    return (await rpc(`${world.base}/agents/${agent}/mcp`, method, params, headers)).text();
  };
  const call = (agent: string, conversation: number, args: object) =>
    ask(agent, conversation, "tools/call", { name: "shipment", arguments: args });
  const approve = async (agent: string, number: number) => {
    const { digest } = await world.ok("reader", "GET", `/agents/${agent}/${number}`);
    await world.ok("approver", "POST", `/agents/${agent}/${number}/approve`, { digest });
  };
  const toolsAt = async (agent: string, number: number) =>
    (await world.ok("reader", "GET", `/agents/${agent}/${number}`)).toolset.tools;

  const changed = async (page: Page) => {
    const review = page.getByRole("region", { name: "Tool shipment" });
    await review.waitFor();
    return review.locator("tbody tr > :first-child").allTextContents();
  };

  test("usage has charts and a suggestion, which becomes a version that is tried on 10%", async () => {
    await world.narrow("shipment@1.0.0", {
      name: "shipment",
      description: "One shipment.",
      pick: ["status"],
    });
    await world.publish("courier", { tools: [{ use: "shipment@1.0.0" }] });
    for (let talk = 0; talk < 20; talk++) {
      await call("courier", talk, { order_id: "order #1001" });
      await call("courier", talk, { order_id: "1001" });
    }
    const page = await open("editor", "agents/courier");
    await page.getByRole("region", { name: "Suggestions" }).waitFor();
    await link(page, "See usage").click();
    await page
      .getByRole("img", { name: /^Calls each day/ })
      .locator("canvas")
      .waitFor();
    expect((await page.locator(".figure").allTextContents()).slice(0, 3)).toEqual([
      "40",
      "50%",
      "100%",
    ]);
    await audit(page, "usage");
    await page.getByText("Make an eval case").click();
    await page.getByLabel("What had the person asked?").fill("Where is order #1001?");
    await button(page, "Show the case").click();
    await page.locator("pre", { hasText: "Where is order #1001?" }).waitFor();
    await button(page, "Add it to the eval pack").click();
    await sees(page, "The case is in the eval pack of shipment@1.0.0.");
    const casesOf = async (ref: string) =>
      (await world.ok("reader", "GET", `/versions/${ref}`)).pack.cases.map(
        (one: any) => one.conversation[0].user,
      );
    const second = { agent: "courier", case: { name: "second", user: "And 7?", tool: "shipment" } };
    const addSecond = (key: string) =>
      world.api(key, "POST", "/versions/shipment@1.0.0/cases", second);
    expect((await addSecond("reader")).status).toBe(403);
    expect((await addSecond("editor")).body.ref).toBe("shipment@1.0.1");
    expect((await addSecond("editor")).body.ref).toBe("shipment@1.0.1");
    expect(await casesOf("shipment@1.0.0")).toEqual(["Where is order #1001?"]);

    await button(page, "Make this version").click();
    await button(page, "Try this on 10%").click();
    await button(page, "Publish").click();
    await at(page, "courier, revision 2");
    const tools = await toolsAt("courier", 2);
    expect(await casesOf(tools[0].split.use)).toEqual(["Where is order #1001?", "And 7?"]);
    expect(await changed(page)).toEqual([
      "Split: Share",
      "Split: Version",
      "Split: Argument order_id",
      "Split: Option arguments",
    ]);
    expect(tools).toMatchObject([
      {
        use: "shipment@1.0.0",
        split: { use: expect.stringMatching(/^shipment@1\.[01]\.\d$/), percent: 10 },
      },
    ]);
  });

  test("a split starts on 10%, shows both sides, and ends with Stop or Promote", async () => {
    await world.narrow("shipment@2.0.0", { name: "shipment", description: "All of one shipment." });
    await world.publish("trial", { tools: [{ use: "shipment@1.0.0" }] });
    const page = await open("editor", "agents/trial?try=shipment@2.0.0");
    await button(page, "Try this on 10%").click();
    await sees(page, "Revision 2 waits");
    expect(await toolsAt("trial", 2)).toMatchObject([
      { split: { use: "shipment@2.0.0", percent: 10 } },
    ]);
    await approve("trial", 2);
    await link(page, "All of trial").click();
    await sees(page, "No data yet");
    await button(page, "Stop").click();
    await sees(page, "Revision 3 waits");
    expect(await changed(page)).toEqual(["Split: Share", "Split: Version"]);
    expect(await toolsAt("trial", 3)).toEqual([{ use: "shipment@1.0.0" }]);

    await world.publish("halves", {
      tools: [{ use: "shipment@1.0.0", split: { use: "shipment@2.0.0", percent: 50 } }],
    });
    for (let talk = 0; talk < 60; talk++) await call("halves", talk, { order_id: "1001" });
    const halves = await open("editor", "agents/halves");
    const row = (name: RegExp) =>
      halves
        .getByRole("region", { name: "Split of shipment" })
        .getByRole("row", { name })
        .innerText();
    expect(await row(/^Errors/)).toMatch(/0% \(0% to \d.*0% \(0% to \d.*No clear difference/s);
    expect(await row(/^Tokens a call/)).toMatch(/more\s*$/);
    await audit(halves, "split");
    await button(halves, "Promote").click();
    await sees(halves, "Revision 2 waits");
    expect(await toolsAt("halves", 2)).toEqual([{ use: "shipment@2.0.0" }]);
  });

  test("conversations keep their side when a tool is edited during a split", async () => {
    const split = { use: "shipment@2.0.0", percent: 30 };
    await world.publish("steady", { tools: [{ use: "shipment@1.0.0", split }] });
    const lists = () =>
      Promise.all(Array.from({ length: 30 }, (_, talk) => ask("steady", talk, "tools/list", {})));
    const sides = async () => (await lists()).map((list) => list.includes("All of one shipment"));
    const before = await sides();
    expect(new Set(before).size).toBe(2);
    await world.narrow("shipment@2.0.1", {
      name: "shipment",
      description: "All of one shipment, reworded.",
    });
    const page = await open(
      "editor",
      "toolset?agent=steady&use=shipment@2.0.1&replace=shipment@2.0.0",
    );
    await button(page, "Publish").click();
    await sees(page, "Revision 2 waits");
    await approve("steady", 2);
    await expect
      .poll(async () => (await lists()).join(), { timeout: 20_000, interval: 1000 })
      .toContain("reworded");
    expect(await sides()).toEqual(before);
  });

  test("a gateway that counts nothing says how to turn it on", async () => {
    const page = await opener(person, large)("reader", "usage");
    await sees(page, "This gateway counts no usage.");
    await audit(page, "usage-off");
  });
}
