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

const BIN = join(checkout, "bin/toolmask.js");
const ALWAYS = ["@valibot/to-json-schema", "commander", "valibot"];

async function packagesOf(...args: string[]) {
  const root = tempProject({ ...sample, "spy.cjs": SPY });
  const { code, stderr } = await startNode(root, ["--require", "./spy.cjs", ...args]).ended;
  expect(code, stderr).toBe(0);
  return new Set(stderr.trim().split("\n"));
}

test("--help loads only the packages that it needs", async () => {
  expect(await packagesOf(BIN, "--help")).toEqual(new Set(ALWAYS));
});

test("list adds only the library's own, a reader of the configuration and the bundler", async () => {
  const library = await packagesOf("--eval", 'import("toolmask")');
  expect(await packagesOf(BIN, "list")).toEqual(
    new Set([...ALWAYS, ...library, "@cloudflare/workers-utils", "esbuild"]),
  );
});
