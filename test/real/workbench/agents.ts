import { join } from "node:path";
import { build } from "esbuild";
import { expect, test } from "vitest";
import { rpc } from "../../support/clients.ts";
import { opener } from "./bench.ts";
import type { Bench } from "./bench.ts";
import { at, audit, button, link, sees } from "./browser.ts";

export function agentTests({ person, shipped, large }: Bench) {
  const open = opener(person, large);

  test("tools are paged and searched, and the search survives a reload", async () => {
    const page = await open("editor", "tools?q=report");
    await link(page, "Next").click();
    await sees(page, "1,000 tools, page 2 of 20");
    await page.getByLabel("Search tools").fill("Region r777x");
    await sees(page, /^\s*1 tool\s*$/);
    await page.reload();
    await sees(page, /^\s*1 tool\s*$/);
    expect(await page.locator("tbody a").allTextContents()).toEqual(["report_777@1.0.0"]);
    await button(page, "read").click();
    await sees(page, "It only looks things up.");
    await link(page, "Graph").click();
    await sees(page, /\d+ of 10\d\d are drawn/);
  });

  test("markup stays text", async () => {
    await large.publish("notes", { tools: [{ use: "save_note@1.0.0" }] });
    for (const path of ["tools?q=note", "agents/notes/1", "agents/notes"]) {
      const page = await open("editor", path);
      await sees(page, '<b id="injected">bold</b>\\u202e');
      expect(await page.locator("#injected, main:visible img").count()).toBe(0);
    }
  });

  test("an agent is found by search, and its URL and a client's configuration are copied", async () => {
    await large.publish("figures", { tools: [{ use: "report_9@1.0.0" }] });
    const page = await open("reader", "agents");
    await page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
    await page.getByLabel("Search agents").fill("report_9@");
    await expect.poll(() => page.locator("tbody a").allTextContents()).toEqual(["figures"]);
    await link(page, "figures").click();
    const copied = async (what: string) => {
      await button(page, `Copy ${what}`).click();
      await sees(page, `The ${what} is copied.`);
      return page.evaluate(() => navigator.clipboard.readText());
    };
    const url = await copied("URL");
    expect(url).toBe(`${large.base}/agents/figures/mcp`);
    const listed = await rpc(url, "tools/list", {}, { authorization: "Bearer bot" });
    expect(await listed.text()).toContain("report_9");
    await page.getByText("Configuration for a client").click();
    await page.getByLabel("Client").selectOption("VS Code");
    expect(JSON.parse(await copied("configuration"))).toEqual({
      servers: {
        figures: { type: "http", url, headers: { authorization: "Bearer ${env:TOOLMASK_KEY}" } },
      },
    });
    await audit(page, "connect");
  });

  test("a wrong name is refused at its field, and a wrong address says so", async () => {
    const page = await open("editor", "agents");
    const name = page.getByLabel("Name of a new agent");
    await name.fill("Sales Team");
    await name.press("Enter");
    await sees(page, "An agent's name starts with a letter");
    expect(await name.getAttribute("aria-invalid")).toBe("true");
    for (const path of [
      "agents/nobody",
      "agents/nobody/1",
      "graph?node=x",
      "nowhere",
      "agents/%",
    ]) {
      await page.goto(`${large.base}/registry/#/tools`);
      await at(page, "Tools");
      await page.goto(`${large.base}/registry/#/${path}`);
      await at(page, "Not found");
    }
    await audit(page, "not-found");
  });

  test("an agent whose mask is no longer deployed shows as broken", async () => {
    await large.publish("legacy", { tools: [{ use: "report_8@1.0.0" }] });
    // As if an earlier deploy had had this version, and the present one did not.
    const database = await large.workers.miniflare.getD1Database("REGISTRY", "gateway");
    const older = (column: string) => `replace(${column}, 'report_8@1.0.0', 'report_8@0.9.0')`;
    await database.exec(
      `INSERT INTO versions SELECT ${older("ref")}, definition, contract, pack, author, created_at FROM versions WHERE ref = 'report_8@1.0.0'; UPDATE revisions SET toolset = ${older("toolset")}, definitions = ${older("definitions")} WHERE agent = 'legacy'`,
    );
    const page = await open("reader", "agents?q=legacy");
    await button(page, "broken").waitFor();
    await link(page, "legacy").click();
    await sees(page, "This agent is broken");
    await audit(page, "broken");
  });

  test("no line of the graph passes behind a box", async () => {
    await shipped.narrow("deep@1.0.0", { name: "deep" });
    await shipped.narrow("deeper@1.0.0", { name: "deeper" }, "deep@1.0.0");
    const uses = ["deeper", "order_details", "search_everywhere"];
    await shipped.publish("mixed", { tools: uses.map((id) => ({ use: `${id}@1.0.0` })) });
    const page = await opener(person, shipped)("reader", "graph");
    await link(page, "agent mixed").hover();
    await expect.poll(() => page.locator("path.followed").count()).toBe(3);
    const { lines, hidden } = await page.locator(".graph svg").evaluate((svg) => {
      const corner = svg.getBoundingClientRect();
      const boxes = [...svg.parentElement!.querySelectorAll("a")]
        .map((box) => box.getBoundingClientRect())
        .map(({ x, y, width, height }) => ({ x: x - corner.x, y: y - corner.y, width, height }));
      const paths = [...svg.querySelectorAll("path")];
      const points = paths.flatMap((path) =>
        Array.from({ length: path.getTotalLength() / 4 }, (_, step) =>
          path.getPointAtLength(step * 4),
        ),
      );
      const inside = ({ x, y }: DOMPoint) =>
        boxes.some(
          (box) =>
            x > box.x + 1 && x < box.x + box.width - 1 && y > box.y && y < box.y + box.height,
        );
      return { lines: paths.length, hidden: points.filter(inside).length };
    });
    const graph = await shipped.ok("reader", "GET", "/graph");
    expect({ lines, hidden }).toEqual({
      lines: graph.flatMap((node: any) => node.uses).length,
      hidden: 0,
    });
    await audit(page, "graph-lines");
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
    const page = await open("editor", "agents");
    await page.route("**/script.js", (route) =>
      route.fulfill({ body, contentType: "text/javascript" }),
    );
    await page.reload();
    await link(page, "Tools").click();
    await at(page, "Tools");
  });
}
