import { expect, test } from "vitest";
import { freshCopy } from "../fresh-copy.ts";

test("npm start boots every Worker and shows a real order_status call, and stops with npm", async () => {
  const dev = freshCopy().script("start", "--port 0");
  const [url] = await dev.until(/http:\S+\/stock-price\/mcp/);
  await dev.until(/\d+ raw, \d+ trimmed/, "stderr");
  expect(dev.seen.stdout).toMatch(/"mask":"order_status".*"outcome":"ok"/);
  expect(dev.seen.stdout).toMatch(/^\{.*"status":/m);
  expect(dev.seen.stdout).toMatch(/^Workbench: http:\S+\/gateway\/registry\//);
  expect(dev.seen.stdout).toMatch(/^These need settings first: .*jira/m);
  expect(dev.seen.stdout + dev.seen.stderr).not.toMatch(/\/jira\/mcp|warning/);
  await dev.stop();
  await expect.poll(() => fetch(url).catch(() => "closed")).toBe("closed");
});
