import { join } from "node:path";
import { expect, test } from "vitest";
import { checkProject } from "../../../cli/check/check-project.ts";
import { deploy } from "../../../cli/deploy/deploy.ts";
import { findPacks } from "../../../cli/eval/packs.ts";
import { explain } from "../../../cli/explain.ts";
import { prepareSession } from "../../../cli/local/session.ts";
import { devVars, readProject } from "../../../cli/project/config.ts";
import { checkWorker } from "../../../cli/scaffold/add-worker.ts";
import { readManifest } from "../../../cli/scaffold/manifest.ts";
import { tempProject } from "../project.ts";
import { edited, sample } from "../sample.ts";

const config = (root: string) => join(root, "wrangler.toml");
const project = (root: string) => readProject(config(root));
const check = (root: string) => checkProject(project(root), []);
const dryRun = (root: string) => deploy(project(root), [], { dryRun: true });
async function start(root: string) {
  const session = await prepareSession({ configPath: config(root), names: ["store"], log() {} });
  await (await session.start({ migrations: true })).close();
}

const toml = sample["wrangler.toml"].replace("blue", "Málaga");
const sql = sample["sql/0001_notes.sql"].replace("Hello", "Málaga");
const readers: [string, string, (root: string) => unknown][] = [
  ["wrangler.toml", toml, project],
  ["wrangler.toml", toml, (root) => checkWorker(config(root), "other")],
  [".dev.vars", "STORE_TOKEN=Málaga", (root) => devVars(config(root))],
  ["toolmask.toml", "# Málaga", check],
  ["toolmask.contracts.json", '{"format":1,"workers":{"Málaga":{}}}', check],
  ["package.json", '{"author":"Málaga"}', readManifest],
  ["masks/read-note.ts", sample["masks/read-note.ts"].replace("a note.", "Málaga."), check],
  ["sql/0001_notes.sql", sql, start],
  ["sql/0001_notes.sql", sql, dryRun],
  ["a.eval.yaml", "# Málaga", (root) => findPacks(root, [])],
];

test.each(readers)("%s in another encoding is refused by name (%#)", async (file, text, read) => {
  for (const bytes of [
    Buffer.from(text, "latin1"),
    Buffer.from(`\ufeff${text}`, "utf16le"),
    Buffer.from(text.replace("á", "a"), "utf16le"),
  ]) {
    const root = tempProject({ ...sample, [file]: bytes });
    const outcome = await Promise.resolve(root)
      .then(read)
      .then(() => "read", explain);
    expect(outcome).toMatch(new RegExp(`${file}"? is not UTF-8`));
  }
});

test("UTF-8 with a byte order mark is read as written", () => {
  const root = tempProject({
    ...edited("wrangler.toml", "# Shared", "\ufeff# Shared"),
    ".dev.vars": "\ufeffCITY=Málaga\r\n",
    "package.json": '\ufeff{"name":"málaga"}',
  });
  expect(devVars(config(root), project(root).workers[0])).toEqual({ TEAM: "blue", CITY: "Málaga" });
  expect(readManifest(root)).toEqual({ name: "málaga" });
});

test("a no-break space in wrangler.toml is named", async () => {
  const root = tempProject(edited("wrangler.toml", "TEAM = ", "TEAM =\u00a0"));
  const outcome = await Promise.resolve(root).then(project).catch(explain);
  expect(outcome).toMatch(/wrangler\.toml:10:.*no-break space/);
});
