import type { Page } from "playwright-core";
import { describe, expect, test } from "vitest";
import type { Bench } from "./bench.ts";
import { at, audit, button, link, sees } from "./browser.ts";

const group = (page: Page, name: string) => page.getByRole("group", { name, exact: true });
const field = (page: Page, name: string) =>
  group(page, "Returned fields").getByRole("checkbox", { name, exact: true });
const answers = async (page: Page) => {
  await sees(page, "What the model gets");
  return page.locator(".result pre").allTextContents();
};
const saveAs = async (page: Page, ref: string) => {
  await button(page, "Save version").click();
  await at(page, ref);
};

export function editorTests({ person, shipped, large }: Bench) {
  const tools = (world: Bench["shipped"]) => ({
    open: (path: string, key = "editor") => person(`${world.base}/registry/#/tools/${path}`, key),
    stored: (ref: string) => world.ok("reader", "GET", `/versions/${ref}`),
  });

  describe("over the shipped gateway", () => {
    const { open, stored } = tools(shipped);

    test("two editors on one tool keep both changes, or settle a conflict", async () => {
      const spec = { name: "parcel", pick: ["status", "carrier"] };
      await shipped.narrow("parcel@1.0.0", spec);
      const first = await open("parcel@1.0.0/edit");
      const second = await open("parcel@1.0.0/edit", "both");
      await first.getByLabel("Description").fill("Where a parcel is.");
      await field(second, "carrier").uncheck();
      await saveAs(first, "parcel@1.0.1");
      await saveAs(second, "parcel@2.0.0");
      await sees(second, "It also has the changes of parcel@1.0.1.");
      const both = { ...spec, description: "Where a parcel is.", pick: ["status"] };
      expect((await stored("parcel@2.0.0")).definition.spec).toEqual(both);

      await first.goto(first.url().replace("1.0.1", "1.0.0/edit"));
      await first.getByLabel("Title").fill("Parcel");
      await first.getByLabel("Description").fill("Tracks a parcel.");
      await sees(first, "Someone changed the same thing");
      await audit(first, "editor-conflict");
      await first.getByLabel("Theirs: Where a parcel is.").check();
      await button(first, "Go on with these").click();
      await saveAs(first, "parcel@2.0.1");
      expect((await stored("parcel@2.0.1")).definition.spec).toEqual({ ...both, title: "Parcel" });
    });

    test("the eval pack and the examples follow a renamed argument", async () => {
      const spec = { name: "lookup", examples: [{ order_id: "1001" }] };
      const asked = { name: "one", user: "Where is 1001?", tool: "lookup" };
      await shipped.ok("editor", "PUT", "/versions/lookup@1.0.0", {
        definition: { kind: "narrow", base: "order_details@1.0.0", spec },
        pack: { worker: "gateway", cases: [{ ...asked, arguments: { order_id: "1001" } }] },
      });
      const page = await open("lookup@1.0.0/edit");
      await group(page, "order_id").getByLabel("Shown as").fill("number");
      expect(await group(page, "Example 1").getByLabel("number").inputValue()).toBe("1001");
      await saveAs(page, "lookup@2.0.0");
      const { definition, pack } = await stored("lookup@2.0.0");
      expect(definition.spec.examples).toEqual([{ number: "1001" }]);
      expect(pack.cases).toMatchObject([{ name: "one", arguments: { number: { exact: "1001" } } }]);
    });

    test("one field of a union goes alone, and a taken name is refused at its field", async () => {
      const page = await open("search_everywhere@1.0.0/edit");
      await group(page, "Returned fields").getByLabel("stock").uncheck();
      await page.getByLabel("Tool name").fill("order_details");
      await page.locator(".control", { hasText: /Tool name.*is taken/ }).waitFor();
      await button(page, "Save version").click();
      await audit(page, "editor-taken");
      await page.getByLabel("Tool name").fill("search_all");
      await page.keyboard.press("Enter");
      await page.reload();
      await sees(page, "It will be saved as search_all@1.0.0");
      expect((await shipped.api("reader", "GET", "/versions/search_all@1.0.0")).status).toBe(404);
      await saveAs(page, "search_all@1.0.0");
      const paths = async (ref: string): Promise<string[]> =>
        (await stored(ref)).fields.map(({ path }: { path: string }) => path).sort();
      const before = await paths("search_everywhere@1.0.0");
      expect(await paths("search_all@1.0.0")).toEqual(before.filter((one) => !/stock/.test(one)));
      expect(await page.locator("del").allTextContents()).toEqual(
        before.filter((one) => /stock/.test(one)),
      );
    });

    test("a draft is tried before it is saved, and system values are remembered", async () => {
      const page = await open("order_details@1.0.0/edit", "host");
      await button(page, "Tick none").click();
      await sees(page, "Tick at least one field");
      await field(page, "status").check();
      await page.getByRole("textbox", { name: "order_id" }).fill("1001");
      await button(page, "Call").click();
      await sees(page, "x-tenant-id is missing");
      await page.getByLabel("Header x-tenant-id").fill("acme");
      await button(page, "Call").click();
      const [raw, masked] = await answers(page);
      expect(raw).toContain('\n  "warehouse": ');
      expect(JSON.parse(masked)).toEqual({ status: "shipped" });
      await sees(page, /\d+ for the definition and \d+ for the result/);
      await audit(page, "editor-draft");

      await link(page, "order_details@1.0.0").click();
      await at(page, "order_details@1.0.0");
      await page.reload();
      expect(await page.getByLabel("Header x-tenant-id").inputValue()).toBe("acme");
      await button(page, "Call").click();
      expect(JSON.parse((await answers(page))[1])).toHaveProperty("warehouse");
      await audit(page, "tool");
    });

    test("a collection is made, tried and edited", async () => {
      const page = await open("search_products@1.0.0");
      await link(page, "Let the model query its list").click();
      for (const column of ["sku", "stock"]) {
        await page.getByLabel("New column").fill(column);
        await page.keyboard.press("Enter");
      }
      await group(page, "stock").getByLabel("Type").fill("integer");
      await page.getByLabel("New argument").fill("text");
      await button(page, "Add argument").click();
      await group(page, "text").getByLabel("Shown as").fill("word");
      await page.getByRole("textbox", { name: "word" }).fill("anvil");
      await button(page, "Call").click();
      expect((await answers(page))[0]).toContain("|sku|stock|");
      await audit(page, "editor-collection");
      await saveAs(page, "query_search_products@1.0.0");
      await sees(page, /^Base.*search_products@1\.0\.0/);
      await link(page, "Edit as a new version").click();
      await button(page, "Add filter").click();
      await page.getByLabel("Test").selectOption("is not empty");
      await saveAs(page, "query_search_products@1.0.1");
      expect((await stored("query_search_products@1.0.1")).definition.spec).toMatchObject({
        columns: { sku: "text", stock: "integer" },
        arguments: { text: { name: "word" } },
        where: [{ column: "sku", op: "not_null" }],
      });
    });

    test("tools are combined", async () => {
      const page = await open("search_products@1.0.0/edit?make=combine");
      await button(page, "Add step").click();
      const step = group(page, "Step 2");
      await step.getByLabel("Calls").fill("search_orders@1.0.0");
      await sees(page, 'the argument "text" is required');
      await step.getByLabel("New argument").fill("text");
      await page.keyboard.press("Enter");
      await sees(page, "It will be saved as");
      await audit(page, "editor-combine");
      await saveAs(page, "search_products_and_more@1.0.0");
      expect((await stored("search_products_and_more@1.0.0")).definition.spec.steps[1]).toEqual({
        name: "step_2",
        mask: "search_orders@1.0.0",
        arguments: { text: { from: "input.text" } },
      });
    });
  });

  describe("over a tool that writes and a third party's", () => {
    const { open, stored } = tools(large);

    test("markup stays text, and a write asks first", async () => {
      const page = await open("list_files@1.0.0");
      for (const [path, title] of [
        ["list_files@1.0.0", "list_files@1.0.0"],
        ["save_note@1.0.0/edit", "Make a variant of save_note@1.0.0"],
        ["save_note@1.0.0", "save_note@1.0.0"],
      ]) {
        await page.goto(`${large.base}/registry/#/tools/${path}`);
        await at(page, title);
        await sees(page, '<b id="injected">bold</b>\\u202e');
        expect(await page.locator("#injected, main:visible img").count()).toBe(0);
      }
      await page.getByLabel("text", { exact: true }).fill("<i>slanted</i>");
      await button(page, "Call").click();
      await sees(page, "save_note changes real data.");
      await audit(page, "write");
      await button(page, "Yes, run it").click();
      const [result] = await answers(page);
      expect(JSON.parse(result)).toMatchObject({ saved: "<i>slanted</i>", writes: 1 });
    });

    test("an edit keeps all the rest of a spec, also past a refusal and a lost key", async () => {
      const spec = {
        name: "note",
        title: "Note",
        only: ["text"],
        arguments: {
          text: { maxLength: 80, prompt: "Be brief.", guard: { without: "secret" } },
          folder: { fixed: " 12 " },
        },
        examples: [{ text: "Milk" }],
        pick: ["saved?", "by"],
        rename: { saved: "note" },
        constants: { kind: null },
        show: ["note"],
        errors: { default: "Try later." },
        scopes: ["notes"],
        confirm: "Save it?",
        budget: 2000,
        more: "Ask for less.",
      };
      await large.narrow("note@1.0.0", spec, "save_note@1.0.0");
      const page = await open("note@1.0.0/edit");
      await button(page, "Save version").click();
      await sees(page, "Nothing has changed");
      await field(page, "by.mail").uncheck();
      await page.getByRole("checkbox", { name: "limit" }).check();
      const name = group(page, "limit").getByLabel("Shown as");
      await name.fill("api_key");
      await sees(page, /Error in note: .* Rule: secret/);
      expect(await name.getAttribute("aria-invalid")).toBe("true");
      await audit(page, "editor-findings");
      await button(page, "Save version").click();
      await page.locator(".note.error", { hasText: "api_key" }).nth(1).waitFor();
      await page.route("**/preview", (route) => route.fulfill({ status: 401 }), { times: 1 });
      await name.fill("limit");
      await page.getByLabel("Key or token").fill("editor");
      await button(page, "Sign in").click();
      await saveAs(page, "note@2.0.0");
      expect((await stored("note@2.0.0")).definition.spec).toEqual({
        ...spec,
        arguments: { ...spec.arguments, limit: {} },
        pick: ["saved?", "by.id"],
      });

      // The argument for fields on request can be tried, and is not offered for editing.
      await group(page, "fields").waitFor();
      await link(page, "Narrow it").click();
      await page.getByRole("checkbox", { name: "limit" }).waitFor();
      expect(await page.locator('.argument[aria-label="fields"]').count()).toBe(0);
    });

    test("an argument with a default can be fixed, but not against its guard", async () => {
      const limit = { default: 3, guard: { oneOf: [3, 4] } };
      await large.narrow("few@1.0.0", { name: "few", arguments: { limit } }, "save_note@1.0.0");
      const page = await open("few@1.0.0/edit");
      await page.getByRole("checkbox", { name: "limit" }).uncheck();
      const fixed = group(page, "limit").getByLabel("Fixed value");
      expect(await fixed.inputValue()).toBe("3");
      await fixed.fill("9");
      await group(page, "limit").getByText("A guard refuses the fixed value").first().waitFor();
      await button(page, "Save version").click();
      await audit(page, "editor-guard");
      await fixed.fill("4");
      await saveAs(page, "few@2.0.0");
      expect((await stored("few@2.0.0")).definition.spec.arguments).toEqual({
        limit: { fixed: 4, guard: limit.guard },
      });
    });

    test("fixed values have their argument's type, and nested arguments can be limited", async () => {
      const page = await open("list_files@1.0.0/edit");
      for (const name of ["path", "depth"]) {
        await page.getByRole("checkbox", { name }).uncheck();
        await group(page, name).getByLabel("Fixed value").fill("2");
      }
      await page.getByText("Arguments inside filter").click();
      const kind = group(page, "filter.kind");
      await kind.getByText("Default, limits and guards").click();
      await kind.getByRole("checkbox", { name: "file", exact: true }).check();
      await kind.getByLabel("Default").selectOption("folder");
      await kind.locator("[aria-invalid=true]").waitFor();
      await audit(page, "editor-nested");
      await kind.getByLabel("Default").selectOption("file");
      await saveAs(page, "list_files_variant@1.0.0");
      await button(page, "Call").click();
      const [sent] = await answers(page);
      expect(JSON.parse(sent)).toEqual({ path: "2", depth: 2, filter: { kind: "file" } });
    });
  });
}
