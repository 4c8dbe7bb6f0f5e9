import { join } from "node:path";
import { expect, test } from "vitest";
import { checkout, startNode, tempProject } from "../project.ts";
import { sample } from "../sample.ts";

const SPY = `require("node:module").registerHooks({
  load(url, context, next) {
    const [, name] = /^file:.*node_modules\\/((@[^/]+\\/)?[^/]+)/.exec(url) ?? [];
    if (name) console.error(name);
    return next(url, context);
  },
});`;

const ALWAYS = ["@valibot/to-json-schema", "commander", "valibot"];

test.each([
  ["--help", ALWAYS],
  ["list", [...ALWAYS, "@cloudflare/workers-utils", "esbuild"]],
])("%s loads only the packages that it needs", async (command, packages) => {
  const root = tempProject({ ...sample, "spy.cjs": SPY });
  const args = ["--require", "./spy.cjs", join(checkout, "bin/toolmask.js"), command];
  const { code, stderr } = await startNode(root, args).ended;
  expect(new Set(stderr.trim().split("\n"))).toEqual(new Set(packages));
  expect(code).toBe(0);
});
