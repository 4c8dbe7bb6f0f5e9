import { existsSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { addDevVars, devVarsFile } from "../../../cli/project/dev-vars.ts";
import { start, tempProject, toolmask, write } from "../project.ts";

const CONFIG = `\uFEFF// Ours
{
\t"compatibility_date": "2026-12-01", // the date
\t/* Workers go below. */
}
`.replaceAll("\n", "\r\n");

test.for(["wrangler.jsonc", "wrangler.json"])(
  "every command reads and edits %s, and keeps its comments",
  { timeout: 180_000 },
  async (name) => {
    const root = tempProject({ [name]: CONFIG });
    const read = () => readFileSync(join(root, name), "utf8");
    async function run(line: string, folder = root) {
      const { code, stdout, stderr } = await toolmask(folder, line.split(" "));
      expect(code, stdout + stderr).toBe(0);
      return stdout + stderr;
    }
    expect(await run("init")).toContain(`See that ${name} sets`);
    expect(existsSync(join(root, "wrangler.toml"))).toBe(false);
    expect(await run("new find_customer --state", join(root, "masks"))).not.toContain("to do");
    await run("key add bot order-status");
    expect(await run("key list")).toContain("bot");
    expect(await run("key revoke bot order-status")).toContain("Set preview_urls = false");
    expect(await run("key list")).toContain("No keys");
    expect(await run("check")).not.toContain("warning:");

    expect(read()).toMatch(/^\uFEFF\/\/ Ours\r\n([^\n]*\r\n)+$/);
    expect(read()).toContain('"2026-12-01", // the date\r\n\t/* Workers go below. */\r\n\t"env"');
    expect(read()).toContain('"script_name": "conversations"');

    write(root, { [name]: read().replace('"vars": {', '"vars": { "SPARE": "1",') });
    const line =
      read()
        .split("\n")
        .findIndex((text) => text.includes('"order-status": {')) + 1;
    expect(await run("check")).toContain(`${name}:${line}: warning [wrangler]`);
  },
);

test.for([
  [{}, "list", "Give each its env.<name> with"],
  [{ a: { name: "a" } }, "list", "error: env.a in "],
  [{ a: { name: "b", main: "a.ts" } }, "new get_b --worker b", "error: env.a is already named"],
  [{ a: { name: "a", main: "a.ts" } }, "check", "Add it to env.a.vars."],
] as const)("a message names a place as JSON has it (%#)", async ([env, line, message]) => {
  const root = tempProject({
    "wrangler.jsonc": JSON.stringify({ compatibility_date: "2026-12-01", env }),
    "a.ts": `import { defineMask, env, http, serve } from "toolmask";
import * as v from "valibot";
const get = http({ name: "api", baseUrl: env("API_URL"), labels: [] }).get("/a");
const mask = defineMask({ name: "get_a", version: "1.0.0", description: "Gets a.", input: v.object({}), output: v.object({}), uses: { get } });
export default serve({ masks: [mask.run(() => ({}))] });`,
  });
  const { stdout, stderr } = await toolmask(root, line.split(" "));
  expect(stdout + stderr).toContain(message);
});

test("wrangler reads back any secret that is added to .dev.vars", async () => {
  const config = join(tempProject({ "wrangler.toml": "" }), "wrangler.toml");
  const value = fc.string({
    unit: fc.constantFrom(..."an '\\\n#=$é".split(""), '"'),
    minLength: 1,
  });
  const secrets = Object.fromEntries(
    (
      await fc.sample(
        value.filter((text) => !text.endsWith("\\")),
        { seed: 1, numRuns: 300 },
      )
    ).map((text, at) => [`K${at}`, text]),
  );
  expect(addDevVars(config, "a", secrets)).toEqual([".gitignore", ".dev.vars"]);
  expect(addDevVars(config, "a", { K0: "other" })).toEqual([]);
  expect(() => addDevVars(config, "a", { LAST: "#\\" })).toThrow("ends in a backslash");
  expect(devVarsFile(config, "a").values).toEqual(secrets);
  expect(statSync(join(config, "../.dev.vars")).mode & 0o777).toBe(0o600);
});

test("secrets go where wrangler reads them, hide none in .env, and stay out of git", async () => {
  const root = tempProject({ "wrangler.toml": "", ".env": "OLD=1", ".dev.vars.b": "B=1" });
  const config = join(root, "wrangler.toml");
  addDevVars(config, "a", { NEW: "2" });
  addDevVars(config, "b", { NEW: "3" });
  expect(devVarsFile(config, "a").values).toEqual({ OLD: "1", NEW: "2" });
  expect(devVarsFile(config, "b")).toEqual({ file: ".dev.vars.b", values: { B: "1", NEW: "3" } });
  await start(root, "sh", ["-c", "git init -q && git add -f .dev.vars"]).ended;
  expect(() => addDevVars(config, "a", { MORE: "4" })).toThrow("git tracks .dev.vars");
});
