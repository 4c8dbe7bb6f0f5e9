import type { Page } from "playwright-core";
import { expect, test } from "vitest";
import { opener } from "./bench.ts";
import type { Bench } from "./bench.ts";
import { at, audit, button, link, sees } from "./browser.ts";

const reports = (...numbers: number[]) =>
  numbers.map((number) => ({ use: `report_${number}@1.0.0` }));
const WRITES = [{ use: "save_note@1.0.0" }];
const marked = (page: Page, tag: string) => page.locator(`${tag}:visible`).allTextContents();

export function toolsetTests({ person, large: world }: Bench) {
  const open = opener(person, world);
  const toolsetAt = async (agent: string, number: number) =>
    (await world.ok("reader", "GET", `/agents/${agent}/${number}`)).toolset;
  const publish = async (page: Page, said: string) => {
    await button(page, "Publish").click();
    await sees(page, said);
  };

  test("a change made while another goes live is merged with it", async () => {
    await world.narrow("short@1.0.0", { description: "Figures, in short." }, "report_1@1.0.0");
    await world.publish("reports", { tools: reports(1, 2) });
    const page = await open("editor", "toolset?agent=reports");
    await page.getByRole("checkbox", { name: "report_2" }).uncheck();
    await page.getByLabel("Split with").selectOption("short@1.0.0");
    const share = page.getByLabel("Its share");
    await share.fill("250");
    await sees(page, "Use a whole number from 1 to 99.");
    expect(await share.getAttribute("aria-invalid")).toBe("true");
    await share.fill("25");
    await page.getByLabel("Tool to add").selectOption("report_3@1.0.0");
    await publish(page, "report_3@1.0.0 is chosen but not added.");
    await button(page, "Add").click();
    await sees(page, "Added report_3@1.0.0.");
    await world.publish("reports", { tools: reports(1, 2, 4), instructions: "Be brief." });
    await publish(page, "It also has the changes of revision 2.");
    expect(await toolsetAt("reports", 3)).toMatchObject({
      instructions: "Be brief.",
      tools: [
        { use: "report_1@1.0.0", split: { use: "short@1.0.0", percent: 25 } },
        ...reports(3, 4),
      ],
    });
  });

  test("two editors' lines of the instructions both go live, and the same line is a conflict", async () => {
    await world.publish("writers", { tools: reports(1), instructions: "One.\nTwo.\nThree." });
    const pages = [];
    for (const text of ["First.\nTwo.\nThree.", "One.\nTwo.\nLast.", "Uno.\nTwo.\nThree."]) {
      const page = await open("editor", "toolset?agent=writers");
      await page.getByLabel("Instructions", { exact: true }).fill(text);
      pages.push(page);
    }
    const [first, second, third] = pages;
    await publish(first, "Revision 2 is live.");
    await publish(second, "Revision 3 is live.");
    expect((await toolsetAt("writers", 3)).instructions).toBe("First.\nTwo.\nLast.");

    await publish(third, "Someone else also changed the instructions");
    await audit(third, "conflict");
    await third.reload();
    await publish(third, "Settle the conflicts");
    expect(await world.live("writers")).toBe(3);
    await button(third, "Keep mine").click();
    await publish(third, "Revision 4 is live.");
    expect((await toolsetAt("writers", 4)).instructions).toBe("Uno.\nTwo.\nLast.");
  });

  test("taking their line of the instructions keeps my other lines", async () => {
    await world.publish("yielding", { tools: reports(1), instructions: "One.\nTwo.\nThree." });
    const page = await open("editor", "toolset?agent=yielding");
    await page.getByLabel("Instructions", { exact: true }).fill("Uno.\nTwo.\nLast.");
    await world.publish("yielding", { tools: reports(1), instructions: "First.\nTwo.\nThree." });
    await publish(page, "Someone else also changed the instructions");
    await button(page, "Use theirs").click();
    await button(page, "Use theirs").waitFor({ state: "detached" });
    await publish(page, "Revision 3 is live.");
    expect((await toolsetAt("yielding", 3)).instructions).toBe("First.\nTwo.\nLast.");
  });

  test("in a conflict over one tool, theirs can be taken and the rest of mine kept", async () => {
    for (const id of ["ours", "yours"])
      await world.narrow(`${id}@1.0.0`, { description: `Figures, ${id}.` }, "report_5@1.0.0");
    await world.publish("rivals", { tools: reports(5) });
    const page = await open("editor", "toolset?agent=rivals&use=ours@1.0.0");
    await page.getByLabel("Instructions", { exact: true }).fill("Round them.");
    await world.publish("rivals", { tools: [{ use: "yours@1.0.0" }] });
    await publish(page, "Someone else also changed the tool report_5");
    await button(page, "Use theirs").click();
    await button(page, "Use theirs").waitFor({ state: "detached" });
    await publish(page, "Revision 3 is live.");
    expect(await toolsetAt("rivals", 3)).toMatchObject({
      instructions: "Round them.",
      tools: [{ use: "yours@1.0.0" }],
    });
  });

  test("an edit survives a reload and a lost key, and Enter publishes nothing", async () => {
    const page = await open("editor", "toolset?agent=careful&use=report_1@1.0.0");
    await page.getByLabel("Callers").fill("bot, reader");
    await page.getByLabel("Note").fill("Half written.");
    await page.keyboard.press("Enter");
    await page.reload();
    await sees(page, "The checker finds nothing.");
    await page.route(
      "**/preview",
      (route) => route.continue({ headers: { authorization: "Bearer expired" } }),
      { times: 1 },
    );
    await page.getByLabel("Instructions", { exact: true }).fill("Take care.");
    await sees(page, "Your unsaved work is kept.");
    await page.getByLabel("Key or token").fill("editor");
    await button(page, "Sign in").click();
    expect(await page.getByLabel("Note").inputValue()).toBe("Half written.");
    expect(await world.live("careful")).toBe(0);
    await publish(page, "Revision 1 is live.");
    expect(await toolsetAt("careful", 1)).toEqual({
      callers: ["bot", "reader"],
      scopes: [],
      instructions: "Take care.",
      tools: reports(1),
    });
    await link(page, "Revision 1").click();
    expect(await page.getByRole("region", { name: "Access" }).innerText()).toMatch(
      /bot\s+reader|bot, reader/,
    );
  });

  test("a review shows a new order, and three changed words in 30 lines, exactly", async () => {
    const lines = Array.from({ length: 30 }, (_, line) => `Rule ${line} is to be kind.`);
    await world.publish("orderly", { tools: reports(1, 2), instructions: lines.join("\n") });
    const page = await open("editor", "toolset?agent=orderly");
    await button(page, "Move report_2 up").click();
    await publish(page, "Revision 2 is live.");
    await link(page, "Revision 2").click();
    expect(await page.getByRole("region", { name: "Order" }).innerText()).toMatch(
      /report_1\W+report_2\W+report_2\W+report_1/,
    );

    const changed = lines.map((line, number) =>
      [1, 15, 28].includes(number) ? line.replace("kind", "brief") : line,
    );
    await world.publish("orderly", { tools: reports(2, 1), instructions: changed.join("\n") });
    const review = await open("reader", "agents/orderly/3");
    await at(review, "orderly, revision 3");
    expect(
      [await marked(review, "del"), await marked(review, "ins")].map((words) =>
        words.map((word) => word.replace(".", "")),
      ),
    ).toEqual([
      ["kind", "kind", "kind"],
      ["brief", "brief", "brief"],
    ]);
  });

  test("a change builds on one that waits, and a stale one is redone", async () => {
    await world.publish("patient", { tools: WRITES });
    await world.propose("patient", { tools: WRITES, instructions: "Be patient." });
    const page = await open("editor", "toolset?agent=patient&use=report_1@1.0.0");
    await sees(page, "on top of revision 2, which waits for approval");
    await publish(page, "It builds on revision 2");
    expect(await toolsetAt("patient", 3)).toMatchObject({
      instructions: "Be patient.",
      tools: [...WRITES, ...reports(1)],
    });

    await world.publish("hasty", { tools: WRITES, instructions: "One.\nTwo." });
    await world.propose("hasty", {
      tools: [...WRITES, ...reports(1)],
      instructions: "First.\nTwo.",
    });
    await world.publish("hasty", { tools: WRITES, instructions: "One.\nBe quick." });
    const stale = await open("editor", "agents/hasty/2");
    await sees(stale, "Another change went live first.");
    await audit(stale, "stale");
    await link(stale, "Redo it on the live toolset").click();
    await publish(stale, "Revision 4 waits");
    expect(await toolsetAt("hasty", 4)).toMatchObject({
      instructions: "First.\nBe quick.",
      tools: [...WRITES, ...reports(1)],
    });
  });

  test("a new agent's rejected revision stays listed, with who, when and why", async () => {
    await world.propose("risky", { tools: WRITES });
    const page = await open("approver", "agents/risky/1");
    await page.getByLabel("Reason").fill("It must not write.");
    await page.keyboard.press("Enter");
    await button(page, "Reject").click();
    await sees(page, "Revision 1 is rejected.");
    await link(page, "Redo it on the live toolset").waitFor();
    await link(page, "Agents").click();
    expect(await page.getByRole("row", { name: /risky/ }).innerText()).toMatch(
      /approver rejected it on \d{4}-.* UTC: It must not write\./,
    );
    await audit(page, "agents-rejected");
  });

  test("an author may withdraw", async () => {
    await world.propose("drafts", { tools: WRITES });
    const page = await open("editor", "agents/drafts/1");
    await button(page, "Withdraw").click();
    await sees(page, "editor rejected it");
  });
}
