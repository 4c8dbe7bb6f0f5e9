import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { withSignIn } from "../../../cli/scaffold/edit-entry.ts";
import { emptyProject } from "../import/support.ts";
import { toolmask, write } from "../project.ts";

async function project() {
  const root = emptyProject({});
  const run = (line: string) => toolmask(root, line.split(" "));
  await run("init");
  return { root, run, read: (path: string) => readFileSync(join(root, path), "utf8") };
}

test("new --sign-in sets up every Worker once, beside the bindings that it has", async () => {
  const { root, run, read } = await project();
  const own = `\n[[env.order-status.durable_objects.bindings]]\nname = "USAGE"\nclass_name = "UsageObject"\n\n# Mine.\n[[env.order-status.durable_objects.bindings]]\nname = "OWN"\nclass_name = "Own"\nscript_name = "elsewhere"\n`;
  write(root, {
    "wrangler.toml": read("wrangler.toml").replace(/^durable_objects.*\n/m, "") + own,
  });
  const { stdout } = await run("new --sign-in");
  expect(stdout).toMatch(/wrote workers\/sign-in\.ts[^]*SIGN_IN_URL/);
  expect(read("wrangler.toml")).toContain(own);
  expect(read("workers/order-status.ts")).toContain("oauth: signIn()");
  expect((await run("new pay --state --sign-in")).stdout).not.toContain("to do");
  expect(await run("check")).toMatchObject({ code: 0 });

  const before = read("wrangler.toml");
  expect(before.match(/script_name = "sign-in"/g)).toHaveLength(2);
  expect((await run("new --sign-in")).stdout).toContain("No Worker lacks sign-in");
  expect((await run("key add app sign-in --host")).stderr).toContain("never a host");
  expect(read("wrangler.toml")).toBe(before);
  expect(await run("key add user-1 sign-in --scope read")).toMatchObject({ code: 0 });
});

test("a Worker that has taken the name stops it before it writes", async () => {
  const { root, run } = await project();
  write(root, { "workers/sign-in.ts": "" });
  expect((await run("new pay --sign-in")).stderr).toContain('a Worker named "sign-in"');
  expect(existsSync(join(root, "masks/pay.ts"))).toBe(false);
});

test("an entry with another issuer is left to the user", () => {
  const entry = `import { serve } from "toolmask";\nexport default serve({ masks: [], oauth: oauth({}) });\n`;
  expect(withSignIn(entry)).toBeUndefined();
});
