import { join } from "node:path";
import { build } from "esbuild";
import { describe, expect, test, vi } from "vitest";
import { KEYS, useGateway } from "../registry/setup.ts";
import { keyEntry, rpc } from "../support/clients.ts";
import { at, button, link, look, sees, tabTo, usePeople } from "./workbench/browser.ts";

const person = usePeople();

describe("over the shipped gateway", () => {
  const host = keyEntry("host", "host", ["toolmask:host", "registry:read", "registry:try"]);
  const vars = { TOOLMASK_API_KEYS: [...KEYS, host], TOOLMASK_LOCAL: true };
  const world = useGateway({ only: ["gateway"], vars });
  const open = (key?: string, path = "") => person(`${world.base}/registry/#/${path}`, key);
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
    await look(page, "sign-in");
    for (const [key, why] of [
      ["wrong", "The key is not valid."],
      ["bot", "This needs the scope registry:read."],
    ]) {
      await page.getByLabel("Key or token").fill(key);
      await button(page, "Sign in").click();
      await sees(page, why);
      expect(await page.locator("#app").innerHTML()).toBe("");
    }
    expect((await fetch(`${world.base}/registry/api/pages/tools`)).status).toBe(401);

    const reader = await open("reader", "tools/order_details@1.0.0");
    await sees(reader, "A call needs the scope registry:try.");
    const headers = { authorization: "Bearer reader" };
    const init = { method: "POST", headers, body: "agent=mine&parent=0" };
    expect((await fetch(`${world.base}/registry/api/pages/toolset`, init)).status).toBe(403);
    await button(reader, "Sign out").click();
    await at(reader, "Sign in to the workbench");
    expect(await reader.evaluate(() => sessionStorage.length)).toBe(0);
  });

  test("a new user makes a tool, changes it for one agent, and rolls it back", async () => {
    const page = await open("editor");
    await look(page, "welcome");
    await link(page, "Choose a tool").click();
    await at(page, "Tools");
    await look(page, "tools");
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
    await look(page, "variant");
    await tabTo(button(page, "Save version"), "Enter");
    await tabTo(page.getByLabel("Note"), "End");
    await page.keyboard.type("Customers ask who delivers.");
    await look(page, "toolset");
    await tabTo(button(page, "Publish"), "Enter");
    await at(page, "support, revision 2");
    expect(await button(page, "Approve").count()).toBe(0);
    expect(await list("support")).toBe(before.support);

    await tabTo(link(second, "Agents"), "Enter");
    await at(second, "Agents");
    await look(second, "agents");
    await tabTo(link(second, "Review revision 2 of support"), "Enter");
    await at(second, "support, revision 2");
    expect(await second.locator("ins:visible").allTextContents()).toEqual([
      "order@1.1.0",
      "and carrier ",
      "string or null",
    ]);
    await look(second, "review");
    await tabTo(button(second, "Approve"), "Enter");
    await at(second, "support");
    await look(second, "agent");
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
    await look(page, "tool");
    await link(page, "Compare").click();
    await sees(page, "Returns total_cents");
    await look(page, "compare");

    await link(page, "Graph").click();
    await at(page, "Graph");
    await look(page, "graph");
    await link(page, "mask order_details@1.0.0").click();
    const affected = await page.getByRole("region", { name: "Affected" }).innerText();
    expect([affected.includes("tracker"), affected.includes("finder")]).toEqual([true, false]);
    await look(page, "affected");
  });
});

describe("over 1,000 tools, one of which writes and is described in markup", () => {
  const world = useGateway({ config: join(import.meta.dirname, "workbench/wrangler.toml") });
  const open = (path: string) => person(`${world.base}/registry/#/${path}`, "editor");
  const MARKUP = '<b id="injected">bold</b>';

  test("tools are paged and searched", async () => {
    const page = await open("tools");
    await link(page, "Next").click();
    await sees(page, "1,002 tools, page 2 of 21");
    await page.getByLabel("Search tools").fill("Region r777x");
    await sees(page, /^\s*1 tool\s*$/);
    expect(await page.locator("tbody a").allTextContents()).toEqual(["report_777@1.0.0"]);
    await link(page, "Graph").click();
    await sees(page, /\d+ of 1006 are drawn/);
  });

  test("markup stays text, and a write asks first", async () => {
    const { number } = await world.propose("notes", { tools: [{ use: "save_note@1.0.0" }] });
    const tool = "tools/save_note@1.0.0";
    for (const path of [
      "tools?q=note",
      `${tool}/edit`,
      `agents/notes/${number}`,
      tool,
      "tools/list_files@1.0.0",
    ]) {
      const page = await open(path);
      expect(await page.locator("main:visible").innerText()).toContain(`${MARKUP}\\u202e`);
      expect(await page.locator("#injected, main:visible img").count()).toBe(0);
    }
    const page = await open(tool);
    await page.getByLabel("text").fill("<i>slanted</i>");
    await button(page, "Call").click();
    await sees(page, "save_note changes real data.");
    await look(page, "write");
    await button(page, "Yes, run it").click();
    const result = JSON.parse(await page.locator(".result pre").innerText());
    expect(result).toMatchObject({ saved: "<i>slanted</i>", writes: 1 });
  });

  test("an edit keeps what the form does not show, also past a refusal and a lost key", async () => {
    const spec = {
      name: "note",
      title: "Note",
      only: ["text"],
      arguments: {
        text: { maxLength: 80, guard: { without: "secret" } },
        folder: { fixed: " 12 " },
      },
      pick: ["saved?", "by"],
      budget: 2000,
    };
    await world.narrow("note@1.0.0", spec, "save_note@1.0.0");
    const page = await open("tools/note@1.0.0/edit");
    await button(page, "Save version").click();
    await sees(page, "Nothing has changed");
    await page.getByRole("checkbox", { name: "by.mail" }).uncheck();
    await page.getByRole("checkbox", { name: "limit" }).check();
    const name = page.getByRole("group", { name: "limit", exact: true }).getByLabel("Shown as");
    await name.fill("api_key");
    await sees(page, "Error: secret");
    await look(page, "findings");
    await button(page, "Save version").click();
    await page.locator(".result .error", { hasText: "api_key" }).waitFor();
    await page.evaluate(() => sessionStorage.setItem("key", "expired"));
    await name.fill("limit");
    await page.getByLabel("Key or token").fill("editor");
    await button(page, "Sign in").click();
    await button(page, "Save version").click();
    await at(page, "note@2.0.0");
    expect((await world.ok("reader", "GET", "/versions/note@2.0.0")).definition.spec).toEqual({
      ...spec,
      arguments: { ...spec.arguments, limit: {} },
      pick: ["saved?", "by.id"],
    });
  });

  test("hidden arguments get fixed values of their own type, and an author may withdraw", async () => {
    const page = await open("tools/list_files@1.0.0/edit");
    for (const name of ["path", "depth"]) {
      await page.getByRole("checkbox", { name }).uncheck();
      await page.getByRole("group", { name, exact: true }).getByLabel("Fixed value").fill("2");
    }
    await button(page, "Save version").click();
    await at(page, "list_files_variant@1.0.0");
    await button(page, "Call").click();
    expect(JSON.parse(await page.locator(".result pre").innerText())).toEqual({
      path: "2",
      depth: 2,
    });

    await world.propose("drafts", { tools: [{ use: "save_note@1.0.0" }] });
    const review = await open("agents/drafts/1");
    await button(review, "Withdraw").click();
    await sees(review, "editor rejected it.");
  });

  test("an overtaken change is redone on top of the other, and both go live", async () => {
    await world.narrow("short@1.0.0", { description: "Figures, in short." }, "report_1@1.0.0");
    await world.publish("reports", {
      tools: [{ use: "report_1@1.0.0" }, { use: "report_2@1.0.0" }],
    });
    const page = await open("toolset?agent=reports");
    await page.getByRole("checkbox", { name: "report_2" }).uncheck();
    await page.getByLabel("Split with").selectOption("short@1.0.0");
    await page.getByLabel("Its share").fill("25");
    await page.getByLabel("Tool to add").selectOption("report_3@1.0.0");
    await button(page, "Add").click();
    await sees(page, "Added report_3@1.0.0.");
    const theirs = [1, 2, 4].map((number) => ({ use: `report_${number}@1.0.0` }));
    await world.publish("reports", { tools: theirs, instructions: "Be brief." });
    await button(page, "Publish").click();
    await sees(page, "Another change went live first.");
    await look(page, "conflict");
    await link(page, "Redo it on the live toolset").click();
    await button(page, "Publish").click();
    await sees(page, "Revision 4 is live.");
    expect((await world.ok("reader", "GET", "/agents/reports/4")).toolset).toMatchObject({
      instructions: "Be brief.",
      tools: [
        { use: "report_1@1.0.0", split: { use: "short@1.0.0", percent: 25 } },
        { use: "report_4@1.0.0" },
        { use: "report_3@1.0.0" },
      ],
    });
  });

  test("the script still runs when it is bundled as wrangler does, and minified", async () => {
    const entryPoints = [join(import.meta.dirname, "../../shared/registry/workbench/page.ts")];
    const options = {
      bundle: true,
      format: "esm",
      keepNames: true,
      minify: true,
      write: false,
    } as const;
    const [{ text }] = (await build({ ...options, entryPoints })).outputFiles;
    const bundled = await import(`data:text/javascript,${encodeURIComponent(text)}`);
    const body = await bundled.page(new Request("http://gateway/registry/script.js")).text();
    const page = await open("agents");
    await page.route("**/script.js", (route) =>
      route.fulfill({ body, contentType: "text/javascript" }),
    );
    await page.reload();
    await link(page, "Tools").click();
    await at(page, "Tools");
  });
});
