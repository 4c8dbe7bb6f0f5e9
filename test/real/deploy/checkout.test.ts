import { expect, test } from "vitest";
import { freshCopy } from "../../cli/fresh-copy.ts";
import { toolmask } from "../../cli/project.ts";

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
] as const)(
  "%s %s builds with no account",
  async (name, args) => {
    const { code, stdout, stderr } = await freshCopy().script(name, args).ended;
    expect(stdout, stderr).toContain("Total Upload");
    expect(code).toBe(0);
  },
  300_000,
);
