import { execSync } from "node:child_process";
import { join } from "node:path";
import axe from "axe-core";
import { chromium } from "playwright-core";
import type { Browser, Locator, Page } from "playwright-core";
import { afterAll, afterEach, beforeAll, expect } from "vitest";

/** People at a workbench, each in a browser profile of their own. */
export function usePeople() {
  let browser: Browser;
  const faults: string[] = [];
  beforeAll(async () => {
    // The shell opens no window for each profile, and so takes a third of the time.
    const find = "command -v chromium-headless-shell || command -v chromium";
    const executablePath = process.env.CHROMIUM_PATH || execSync(find, { encoding: "utf8" }).trim();
    browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
  });
  afterEach(async () => {
    await Promise.all(browser.contexts().map((context) => context.close()));
    expect(faults.splice(0)).toEqual([]);
  });
  afterAll(() => browser.close());

  return async (url: string, key?: string) => {
    const page = await browser.newPage({ viewport: { width: 1200, height: 800 } });
    page.setDefaultTimeout(15_000);
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("console", (line) => {
      if (/Content Security Policy/i.test(line.text())) faults.push(line.text());
    });
    await page.goto(url);
    if (key) {
      await page.getByLabel("Key or token").fill(key);
      await page.keyboard.press("Enter");
      await page.getByRole("navigation").waitFor();
    }
    return page;
  };
}

export const link = (page: Page, name: string) => page.getByRole("link", { name, exact: true });
export const button = (page: Page, name: string) => page.getByRole("button", { name, exact: true });
export const at = (page: Page, name: string) =>
  page.getByRole("heading", { level: 1, name, exact: true }).waitFor();
export const sees = (page: Page, text: string | RegExp) =>
  page
    .getByText(text)
    .filter({ visible: true })
    .first()
    .waitFor()
    .catch(async () => {
      throw new Error(
        `The page lacks ${text}. It says:\n${await page.locator("body").innerText()}`,
      );
    });

/** Presses Tab until the target has the focus, and then `key`. */
export async function tabTo(target: Locator, key: string) {
  await target.waitFor();
  const { keyboard } = target.page();
  for (let presses = 0; presses < 60; presses++) {
    if (await target.evaluate((one) => one === document.activeElement)) return keyboard.press(key);
    await keyboard.press("Tab");
  }
  throw new Error(`Tab does not reach ${target.toString()}.`);
}

/** Checks that a page fits a phone and labels its controls. With SCREENSHOTS=folder, saves it too. */
export async function look(page: Page, name: string) {
  const folder = process.env.SCREENSHOTS;
  for (const [width, colorScheme] of [
    [390, "dark"],
    ...(folder ? ([[1200, "dark"]] as const) : []),
    [1200, "light"],
  ] as const) {
    await page.setViewportSize({ width, height: 800 });
    await page.emulateMedia({ colorScheme });
    await page.evaluate(() => scrollTo(0, 0));
    if (folder)
      await page.screenshot({
        path: join(folder, `${name}-${width}-${colorScheme}.png`),
        fullPage: true,
      });
    expect(
      await page.evaluate(() => document.documentElement.scrollWidth),
      name,
    ).toBeLessThanOrEqual(width);
  }
  const unlabelled = await page
    .locator("input:not([type=hidden]), textarea, select")
    .evaluateAll((all: HTMLInputElement[]) =>
      all.filter((one) => !one.labels?.length && !one.ariaLabel).map((one) => one.name),
    );
  expect(unlabelled, name).toEqual([]);
}

/** `look`, and axe's rules for accessibility, in both colour schemes. */
export async function audit(page: Page, name: string) {
  await look(page, name);
  await page.evaluate(axe.source);
  for (const colorScheme of ["dark", "light"] as const) {
    await page.emulateMedia({ colorScheme });
    const violations = await page.evaluate(async (dark) => {
      const { axe: inPage } = window as unknown as { axe: typeof axe };
      // Only colours differ between the two.
      const rules = dark ? { runOnly: ["color-contrast"] } : {};
      const found = await inPage.run({ ...rules, preload: false, resultTypes: ["violations"] });
      return found.violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`));
    }, colorScheme === "dark");
    expect(violations, `${name}, ${colorScheme}`).toEqual([]);
  }
}

/** The same, in browsers that stay on this machine, since `oidc-provider`'s pages name a font on the web. */
export function useOfflinePeople() {
  const person = usePeople();
  return async (url: string) => {
    const page = await person("about:blank");
    await page.route(
      ({ hostname }) => hostname !== "127.0.0.1",
      (route) => route.abort(),
    );
    await page.goto(url);
    return page;
  };
}
