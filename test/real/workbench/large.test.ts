import { join } from "node:path";
import { build } from "esbuild";
import { describe, expect, test } from "vitest";
import { useGateway } from "../../registry/setup.ts";
import { at, button, link, look, sees, usePeople } from "./browser.ts";

const person = usePeople();

describe("over 1,000 tools, one of which writes and is described in markup", () => {
  const world = useGateway({ config: join(import.meta.dirname, "wrangler.toml") });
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
    const entryPoints = [join(import.meta.dirname, "../../../workbench/page.ts")];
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
