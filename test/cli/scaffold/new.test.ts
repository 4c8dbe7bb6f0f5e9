import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { tempProject, toolmask, write } from "../project.ts";

async function project(files: Record<string, string> = {}) {
  const root = tempProject({});
  await toolmask(root, ["init"]);
  write(root, files);
  const read = (path: string) => readFileSync(join(root, path), "utf8");
  return { root, read, run: (line: string) => toolmask(root, line.split(" ")) };
}

test("a mask gets a Worker of its own or joins one, and a new one passes check", async () => {
  const { run } = await project();
  expect((await run("new find_customer")).code).toBe(0);
  expect(await run("check")).toMatchObject({
    code: 0,
    stdout: expect.not.stringMatching(/warning:|error:/),
  });
  expect((await run("new delete --worker order-status")).stdout).not.toContain("to do");
  expect(JSON.parse((await run("list --json")).stdout)).toMatchObject({
    "order-status": expect.arrayContaining(
      ["delete", "order_status"].map((name) => expect.objectContaining({ name })),
    ),
    "find-customer": [{ name: "find_customer" }],
  });
});

test("an entry whose options come from elsewhere is left alone, with the line to add", async () => {
  const entry =
    'import { serve } from "toolmask";\nimport options from "./options.ts";\nexport default serve(options);\n';
  const { run, read } = await project({ "workers/order-status.ts": entry });
  const { stdout } = await run("new find_customer --worker order-status");
  expect(stdout).toContain('import { findCustomerMask } from "../masks/find-customer.ts";');
  expect(read("workers/order-status.ts")).toBe(entry);
});

test.each([
  ["new order_status", "masks/order-status.ts exists"],
  ["new ../up", "cannot name a mask"],
  ["new a --worker A.b", "cannot name a Worker"],
  ["new a --worker stray", "workers/stray.ts exists"],
])("%s writes nothing", async (line, message) => {
  const { root, run, read } = await project({ "workers/stray.ts": "" });
  const before = read("wrangler.toml");
  expect(await run(line)).toMatchObject({ code: 1, stderr: expect.stringContaining(message) });
  expect([read("wrangler.toml"), existsSync(join(root, "masks/a.ts"))]).toEqual([before, false]);
});

test("a mask that fails to load is named with its line, and no stack holds the bundle", async () => {
  const { root, run, read } = await project();
  const source = read("masks/order-status.ts");
  write(root, { "masks/order-status.ts": source.replace('"order_status"', '"order status"') });
  const line = source.split("\n").findIndex((text) => text.startsWith("}).run(")) + 1;
  expect((await run("list")).stderr).toContain(`failed to load at masks/order-status.ts:${line}: `);
  const { stderr } = await toolmask(root, ["list"], { TOOLMASK_DEBUG: "1" });
  expect(stderr).toContain("    at ");
  expect(stderr).not.toContain("base64");
});
