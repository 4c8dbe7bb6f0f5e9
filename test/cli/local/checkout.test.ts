import { cpSync, readdirSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { checkout, start, tempProject, toolmask } from "../project.ts";

/** The checkout without the developer's own secrets and state, and a way to run its npm scripts. */
function freshCopy() {
  const root = tempProject({});
  rmSync(join(root, "node_modules"), { recursive: true });
  symlinkSync(join(checkout, "node_modules"), join(root, "node_modules"));
  for (const name of readdirSync(checkout)) {
    if (/^(\.|node_modules|test|bench|docs)/.test(name)) continue;
    cpSync(join(checkout, name), join(root, name), { recursive: true });
  }
  const script = (name: string, args: string) =>
    start(root, "npm", ["run", "-s", "--no-update-notifier", name, "--", ...args.split(" ")]);
  return { root, script };
}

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

test("plain wrangler dev serves a Worker, with the keys of wrangler.toml", async () => {
  const { root, script } = freshCopy();
  const TOOLMASK_KEY = (await toolmask(root, ["key", "add", "me", "stock-price"])).stdout;
  const dev = script(
    "wrangler",
    "dev --env stock-price --ip 127.0.0.1 --port 0 --inspector-port 0",
  );
  const [, url] = await dev.until(/Ready on (http:\/\/127\.0\.0\.1:\d+)/);
  // With no symbol the mask answers by itself, and nothing goes to Yahoo.
  const args = ["call", "stock-price", "stock_price", "--url", url!];
  expect((await toolmask(root, args, { TOOLMASK_KEY })).stdout).toContain("symbol");
  expect((await toolmask(root, args)).stderr).toContain("HTTP 401");

  // Only the SDK answers this, so its module was found and loaded.
  const response = await fetch(`${url}/mcp`, {
    method: "POST",
    headers: {
      authorization: `Bearer ${TOOLMASK_KEY.trim()}`,
      "content-type": "application/json",
      accept: "application/json, text/event-stream",
    },
    body: JSON.stringify({ jsonrpc: "2.0", id: 1, method: "prompts/list" }),
  });
  expect(await response.json()).toMatchObject({ id: 1, error: { code: -32601 } });
  expect(dev.seen.stdout).toContain("mcp-sdk.js");
});

test.each([
  ["wrangler", "deploy --env stock-price --dry-run"],
  ["toolmask", "deploy --dry-run"],
] as const)("%s %s builds with no account", async (name, args) => {
  const { code, stdout, stderr } = await freshCopy().script(name, args).ended;
  expect(stdout, stderr).toContain("Total Upload");
  expect(code).toBe(0);
});
