import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";

const root = join(import.meta.dirname, "../..");

const SETUP = `import { callMask, combine, defineMask, narrow, serve } from "toolmask";
import { curate } from "toolmask/mcp";
import { smartMask } from "toolmask/smart";
import { testMask } from "toolmask/testing";
import * as v from "valibot";
import { github } from "../../masks/github/upstream.ts";
const input = v.object({ id: v.string() });
const output = v.object({ items: v.array(v.object({ title: v.string() })) });
const base = { name: "a", version: "1.0.0", description: "A.", input, output };
const unfinished = defineMask(base);
const mask = unfinished.run(() => ({ items: [] }));
declare const smart: Omit<Parameters<typeof smartMask>[0], "output">;`.split("\n");

const NO_RUN = "This is no mask yet. End defineMask() in .run().";
const NO_LIST = "`output` must be an object. Put a list in a field";

/** Each line of code, and what the first line of its only error says. */
const MISTAKES = Object.entries({
  "serve({ masks: [mask, unfinished] })": NO_RUN,
  "defineMask({ ...base, uses: { unfinished } })": NO_RUN,
  'narrow(unfinished, { only: ["id"] })': NO_RUN,
  'callMask(unfinished, { id: "1" })': NO_RUN,
  'testMask(unfinished, { id: "1" })': NO_RUN,
  'combine({ name: "a", description: "A.", steps: [] }, { unfinished })': NO_RUN,
  "defineMask({ ...base, output: v.array(v.string()) })": NO_LIST,
  "smartMask({ ...smart, output: v.array(v.string()) })": NO_LIST,
  "narrow(mask, { arguments: { idd: { hide: true } } })": "There is no argument 'idd'.",
  'narrow(mask, { pick: ["items[].titel?"] })': `Did you mean '"items.title"'?`,
  'narrow(mask, { name: "b", descripton: "B." })': "Did you mean to write 'description'?",
  'narrow(github.tools.list_issues, { only: ["lables"] })': `Did you mean '"labels"'?`,
  "curate(github, { tools: { list_issues: { arguments: { lables: {} } } } })":
    "There is no argument 'lables'.",
});

let errors: string[];

beforeAll(() => {
  mkdirSync(join(root, ".toolmask"), { recursive: true });
  const cwd = mkdtempSync(join(root, ".toolmask/errors-"));
  const config = { extends: "../../tsconfig.json", include: ["."] };
  writeFileSync(join(cwd, "tsconfig.json"), JSON.stringify(config));
  writeFileSync(join(cwd, "a.ts"), [...SETUP, ...MISTAKES.map(([code]) => code)].join("\n"));
  const tsc = join(root, "node_modules/typescript/bin/tsc");
  const { stdout } = spawnSync(process.execPath, [tsc, "--pretty", "false"], { cwd });
  errors = String(stdout).match(/^\S.*/gm) ?? [];
  return () => rmSync(cwd, { recursive: true });
});

test.for(MISTAKES.map(([code, text], at) => ({ code, text, line: SETUP.length + at + 1 })))(
  "$code",
  ({ text, line }) => {
    const own = errors.filter((error) => error.startsWith(`a.ts(${line},`));
    expect(own).toEqual([expect.stringContaining(text)]);
  },
);

test("nothing else is an error", () => {
  expect(errors).toHaveLength(MISTAKES.length);
});
