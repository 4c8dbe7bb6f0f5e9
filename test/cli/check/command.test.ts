import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { checkout, startToolmask, tempProject, toolmask, write } from "../project.ts";
import { edited, sample } from "../sample.ts";
import { startWorkers } from "../../support/workers.ts";

const MASK = "masks/read-note.ts";
const leaky = edited(MASK, "v.object({ id:", "v.object({\napi_key: v.string(), id:");

test("the shipped Workers pass with no warning, and are recorded", async () => {
  const { code, stdout } = await toolmask(checkout, ["check", "--strict"]);
  expect(code, stdout).toBe(0);
  expect(stdout).toMatch(/^spec-reviewer\/browser_click +\d+ +\d+$/m);
  expect(stdout).not.toContain("No contracts");
});

test("a new project passes, and --record never replaces a contract", async () => {
  const root = tempProject(sample);
  const recorded = () => readFileSync(join(root, "toolmask.contracts.json"), "utf8");
  expect((await toolmask(root, ["check", "--strict"])).code).toBe(0);
  expect((await toolmask(root, ["check", "--record"])).stdout).toContain("recorded: 1.");
  const before = recorded();
  const reworded = edited(MASK, "The title of", "The heading of");
  write(root, reworded);
  const refused = await toolmask(root, ["check", "--record"]);
  expect(refused.stdout).toMatch(/read-note.ts:6: error \[contract\].* 1\.0\.0: description\./);
  expect([refused.code, recorded()]).toEqual([1, before]);
  write(root, { [MASK]: reworded[MASK]!.replace("1.0.0", "1.1.0") });
  expect((await toolmask(root, ["check", "--record", "--strict"])).code).toBe(0);
  expect(Object.keys(JSON.parse(recorded()).workers.notes.read_note)).toEqual(["1.0.0", "1.1.0"]);
});

test("an error names its line and stops deploy, but not dev, until it is waived", async () => {
  const root = tempProject({ ...sample, ...leaky });
  const { code, stdout } = await toolmask(root, ["check", "--json"]);
  expect(code).toBe(1);
  expect(JSON.parse(stdout).findings[0]).toMatchObject({ rule: "secret", file: MASK, line: 10 });
  const deploy = await toolmask(root, ["deploy", "--dry-run"]);
  expect([deploy.code, deploy.stdout]).toEqual([1, ""]);
  expect(deploy.stderr).toMatch(/\[secret\][^]*Nothing was deployed/);
  const dev = startToolmask(root, ["dev", "--port", "0"]);
  await dev.until(/Ready\./);
  await dev.until(/\[secret\]/, "stderr");
  await dev.stop();

  const waiver = '\uFEFF[[check.waive]]\r\n\trule = "secret"\r\n\ttool = "read_note"\r\n';
  write(root, { "toolmask.toml": waiver });
  expect((await toolmask(root, ["check"])).stderr).toContain("check.waive.0.reason is missing");
  write(root, { "toolmask.toml": `${waiver}reason = "It is a public key."` });
  expect((await toolmask(root, ["check"])).code).toBe(0);
  expect((await toolmask(root, ["check", "--strict"])).code).toBe(1);
});

test("wrangler.toml is held to what the masks need", async () => {
  const config = sample["wrangler.toml"]
    .replace(
      /^services.*/m,
      'durable_objects.bindings = [{ name = "Memory", class_name = "X", script_name = "gone" }]',
    )
    .replace('TEAM = "blue"', 'TAEM = "blue"\nSTORE_TOKEN = "open-sesame"');
  const root = tempProject({ ...sample, "wrangler.toml": config });
  const { stdout } = await toolmask(root, ["check", "notes", "--json"]);
  const shown = JSON.parse(stdout).findings.map(
    (one: any) => `${one.file}:${one.line} ${one.level} ${one.argument}`,
  );
  expect(shown.sort()).toEqual(
    ["error STORE", "error STORE_TOKEN", "warning Memory", "warning TAEM", "warning TEAM"].map(
      (one) => `wrangler.toml:4 ${one}`,
    ),
  );
  expect(stdout).not.toContain("open-sesame");
});

test.each([
  ["node_modules/.pnpm/toolmask@0.1.0_4f2a/node_modules/toolmask/shared/server/sdk", "warning"],
  ["old/toolmask/shared/server/sdk", "warning"],
  ["hoisted/toolmask/shared/server/sdk", "error"],
  ["node_modules/toolmask/shared/server/skd", "error"],
])(
  "a base_dir of %s, which is not a lasting path to the SDK, gets the right one",
  async (folder, level) => {
    const config = (line: string) => ({
      "wrangler.toml": `find_additional_modules = true\n${line}\n${sample["wrangler.toml"]}`,
    });
    const root = tempProject({ ...sample, ...config(`base_dir = "${folder}"`) });
    if (level === "warning") write(root, { [`${folder}/mcp-sdk.js`]: "" });
    const findings = async () =>
      JSON.parse((await toolmask(root, ["check", "notes", "--json"])).stdout).findings.filter(
        (one: any) => one.argument === "base_dir",
      );
    const [finding] = await findings();
    expect(finding.level).toBe(level);
    const deploy = await toolmask(root, ["deploy", "notes", "--dry-run"]);
    expect(deploy.stderr).toContain(finding.fix);
    write(root, config(/base_dir = ".*"/.exec(finding.fix)![0]));
    expect(await findings()).toEqual([]);
  },
);

test("a migrations_dir in pnpm's store gets a path with no hash", async () => {
  const inside = "node_modules/toolmask/shared/registry/migrations";
  const database = `[[env.notes.d1_databases]]
binding = "DB"
database_name = "registry"
migrations_dir = "node_modules/.pnpm/toolmask@0.1.0_4f2a/${inside}"`;
  const root = tempProject({
    ...sample,
    "wrangler.toml": `${sample["wrangler.toml"]}\n${database}`,
  });
  const { stdout } = await toolmask(root, ["check", "notes"]);
  expect(stdout).toContain(`Set migrations_dir = "${inside}".`);
});

test("a Worker starts, and deploys, without Node's modules", async () => {
  const root = tempProject({ ...sample, ...edited("wrangler.toml", "2026-12-01", "2026-08-03") });
  const workers = await startWorkers({ config: join(root, "wrangler.toml") });
  await workers.close();
  const { code, stderr } = await toolmask(root, ["deploy", "notes", "--dry-run"]);
  expect(code, stderr).toBe(0);
});
