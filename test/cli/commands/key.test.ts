import { createHash } from "node:crypto";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "@decimalturn/toml-patch";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { readProject } from "../../../cli/project/config.ts";
import { withSetting } from "../../../cli/project/edit-config.ts";
import { editFile } from "../../../cli/project/edit-vars.ts";
import { tempProject, toolmask, write } from "../project.ts";
import { sample } from "../sample.ts";

const toml = (root: string) => readFileSync(join(root, "wrangler.toml"), "utf8");
const idOf = (key: string) => createHash("sha256").update(key.trim()).digest("hex").slice(0, 8);

test("adds, rotates and revokes keys, storing only hashes", async () => {
  const root = tempProject(sample);
  const key = (...args: string[]) => toolmask(root, ["key", ...args]);
  const listed = async () => JSON.parse((await key("list", "--json")).stdout);

  const first = (
    await key("add", "bot", "notes", "--host", "--scope", "a", "--claim", "tenant=x=y")
  ).stdout;
  const second = (await key("add", "bot", "notes")).stdout;
  expect(first).toMatch(/^tm_[\w-]{43}\n$/);
  expect(toml(root)).not.toContain(first.trim());
  expect(toml(root).replace(/(?<=TEAM = "blue"\n)TOOLMASK_API_KEYS = .*\n/, "")).toBe(
    sample["wrangler.toml"],
  );
  const rights = {
    worker: "notes",
    caller: "bot",
    scopes: ["toolmask:host", "a"],
    claims: { tenant: "x=y" },
  };
  expect(await listed()).toEqual([first, second].map((key) => ({ ...rights, id: idOf(key) })));

  const before = toml(root);
  const third = await key("add", "bot", "notes");
  expect(third).toMatchObject({ code: 1, stdout: "", stderr: expect.stringContaining("two keys") });
  expect(toml(root)).toBe(before);
  expect(existsSync(join(root, "wrangler.toml.lock"))).toBe(false);

  expect((await key("revoke", "bot", "--id", idOf(first))).stdout).toContain(
    "toolmask deploy notes",
  );
  const table = (await key("list")).stdout;
  expect([table.includes(idOf(first)), table.includes(idOf(second))]).toEqual([false, true]);
  await key("revoke", "bot");
  expect(await listed()).toEqual([]);
});

test.each([
  [["add", "bot", "notes", "store"], {}, "store is a plain Worker"],
  [["add", "", "notes"], {}, "must not be empty"],
  [["add", "bot", "notes", "--claim", `a=${"x".repeat(6000)}`], {}, "5 KB"],
  [["add", "bot", "notes"], { "wrangler.toml.lock": "" }, "Cannot lock"],
  [["revoke", "nobody"], {}, "nobody has no key"],
])("a refused change leaves the file alone (%#)", async (args, files, message) => {
  const root = tempProject({ ...sample, ...files });
  const result = await toolmask(root, ["key", ...args]);
  expect(result).toMatchObject({ code: 1, stdout: "", stderr: expect.stringContaining(message) });
  expect(toml(root)).toBe(sample["wrangler.toml"]);
});

test("wrangler reads back any value, whatever the layout, and the comments stay in place", async () => {
  const root = tempProject({});
  const layouts = [
    "",
    'vars = { A = "1" } # inline\n',
    "vars.A = 1.0\n",
    "\n[env.a.vars]\n",
    '\n[env.a.vars]\n\tA = "1" # one\n',
    "\n[env.a.vars]\nK = '[]' # literal\n",
    "\n[env.a.vars]\nK = '''\n[]\n'''\n",
    '\n[env.a.vars]\nK = [\n  { caller = "x" },\n]\n',
    '\n[[env.a.services]]\nbinding = "B"\nservice = "b"\n',
  ];
  const next = '\n# About b\n[env.b]\nname = "b"\nmain = "b.ts"\n';
  const text = fc.string({ unit: fc.constantFrom(..."a'\"\\\n#=]é😀".match(/[^]/gu)!) });
  const property = fc.property(
    fc.constantFrom(...layouts),
    text,
    fc.boolean(),
    (layout, caller, windows) => {
      const saved = (text: string) => (windows ? text.replaceAll("\n", "\r\n") : text);
      const head =
        (windows ? "\uFEFF" : "") + saved('# Top\n[env.a]\nname = "a" # kept\nmain = "a.ts"\n');
      const before = head + saved(layout + next);
      const value = JSON.stringify([{ caller }]);
      const after = withSetting("wrangler.toml", before, ["env", "a", "vars", "K"], value);
      write(root, { "wrangler.toml": after });
      const [a] = readProject(join(root, "wrangler.toml")).workers;
      expect(a!.config.vars).toEqual({ ...parse(before).env.a.vars, K: value });
      expect(after.slice(0, head.length)).toBe(head);
      expect(after.slice(-saved(next).length)).toBe(saved(next));
      expect(after.match(/# \w+/g)).toEqual(before.match(/# \w+/g));
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 200 });
});

test("keys written as [[tables]] are refused rather than rearranged", () => {
  const tables = '[env.a]\nname = "a"\n[[env.a.vars.K]]\ncaller = "x"\n';
  expect(() => withSetting("wrangler.toml", tables, ["env", "a", "vars", "K"], "[]")).toThrow(
    "K = [{ ... }]",
  );
});

test("a file in another encoding is refused rather than damaged", () => {
  const path = join(tempProject({}), "wrangler.toml");
  writeFileSync(path, "# café", "latin1");
  expect(() => editFile(path, (text) => text)).toThrow("not UTF-8");
  expect(readFileSync(path, "latin1")).toBe("# café");
});
