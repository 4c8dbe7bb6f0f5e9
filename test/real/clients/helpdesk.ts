import { readFileSync } from "node:fs";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { tempProject } from "../../cli/project.ts";
import { startUpstream } from "../../support/upstream.ts";
import type { usePeople } from "../workbench/browser.ts";

const fixture = (name: string) => readFileSync(join(import.meta.dirname, "helpdesk", name));

/** A project whose Worker `desk` reads tickets, replies and refunds, and the API behind it. */
export async function helpdeskProject() {
  const api = await startUpstream(({ url }) => ({ text: `The text of ${url}`, done: true }));
  onTestFinished(api.close);
  const root = tempProject({
    "wrangler.toml": fixture("wrangler.toml"),
    "desk.ts": fixture("desk.ts"),
    ".dev.vars": `HELPDESK_URL=${api.url}\n`,
  });
  return {
    root,
    key: () => readFileSync(join(root, ".toolmask/local-key"), "utf8").trim(),
    /** The paths of the writes since it was last asked. */
    writes: () => api.seen.splice(0).flatMap(({ method, url }) => (method === "POST" ? url : [])),
  };
}

export const LINK = /http:\/\/127\.0\.0\.1:\d+\/desk\/account\/[\w-]+/;

/** Follows the link in a tool's answer, signs in, and approves the question. */
export async function approveOnPage(
  open: ReturnType<typeof usePeople>,
  answer: string,
  key: string,
  question: string,
) {
  const page = await open(LINK.exec(answer)![0]);
  await page.getByLabel("Key or token").fill(key);
  await page.keyboard.press("Enter");
  const card = page.getByRole("article").filter({ hasText: question });
  await card.getByRole("button", { name: "Approve", exact: true }).click();
  await card.getByText("Approved", { exact: true }).waitFor();
}
