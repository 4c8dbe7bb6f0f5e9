import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { sha256 } from "../../../shared/util/sha256.ts";
import { tempProject, toolmask } from "../../cli/project.ts";
import { edited, sample } from "../../cli/sample.ts";
import { mockCloudflare } from "./cloudflare.ts";

const localKey = { ".toolmask/local-key": "tm_local\n" };
const localHash = await sha256("tm_local");

const read = (root: string, file: string) => readFileSync(join(root, file), "utf8");
const copiesIn = (root: string) => readdirSync(root).filter((file) => file.endsWith(".json"));
const newKey = async (root: string, ...args: string[]) =>
  (await toolmask(root, ["key", "add", "bot", "notes", ...args])).stdout.trim();

test("a missing variable or secret stops all Workers, even if .dev.vars has it", async () => {
  const { env, changes } = await mockCloudflare({ secrets: [], database: false });
  const root = tempProject({ ...sample, ...edited("wrangler.toml", 'TEAM = "blue"', "") });
  const { code, stderr } = await toolmask(root, ["deploy", "notes"], env);
  expect(stderr).toContain(
    "error [wrangler] notes: It lacks variable TEAM.\n  fix: Add it to [env.notes.vars]",
  );
  expect(stderr).toContain("error [wrangler] notes: It lacks secret STORE_TOKEN");
  expect({ code, changes }).toEqual({ code: 1, changes: [] });
});

/** Deploys `notes` with a new key, which must go up, though nothing local may. */
async function deployed(files: Record<string, string>, database: boolean) {
  const cloudflare = await mockCloudflare({ secrets: ["STORE_TOKEN"], database });
  const root = tempProject({ ...sample, ...localKey, ...files });
  const key = await newKey(root);
  const config = read(root, "wrangler.toml");
  const { code, stderr } = await toolmask(root, ["deploy", "notes"], cloudflare.env);
  expect(code, stderr).toBe(0);
  const upload = cloudflare.uploads["team-notes"];
  expect(upload).toContain(await sha256(key));
  for (const local of [key, localHash, "open-sesame", '"name":"TOOLMASK_LOCAL"'])
    expect(upload).not.toContain(local);
  expect(read(root, "wrangler.toml")).toBe(config);
  expect(copiesIn(root)).toEqual([]);
  return { ...cloudflare, stderr };
}

test("a first deployment creates its database, gets no version URLs, and keeps its logs", async () => {
  const { changes, previews, logs } = await deployed({}, false);
  expect(changes).toEqual(["create database", "upload team-store", "migrate", "upload team-notes"]);
  expect(previews).toEqual({ "team-store": false, "team-notes": false });
  expect(logs()).toEqual(["true", "true"]);
});

test("a later one migrates first, and keeps what a Worker states, with a warning of what it costs", async () => {
  const stated = "[env.notes]\npreview_urls = true\nobservability.enabled = false";
  const files = edited("wrangler.toml", "[env.notes]", stated);
  const { changes, previews, logs, stderr } = await deployed(files, true);
  expect(changes).toEqual(["migrate", "upload team-store", "upload team-notes"]);
  expect(previews).toEqual({ "team-store": false, "team-notes": true });
  expect(logs()).toEqual(["true", "false"]);
  expect(stderr).toMatch(/warning \[wrangler] notes: It sets preview_urls = true.*revoked/);
});

test("deploys a target's own Workers, database and keys, in order", async () => {
  const { env, changes, uploads, previews, logs } = await mockCloudflare({
    secrets: ["STORE_TOKEN"],
    database: false,
  });
  // The mock has secrets for team-notes alone, so that name goes to staging here.
  const root = tempProject({
    ...sample,
    "wrangler.toml": sample["wrangler.toml"]
      .replace('"team-notes"', '"team"')
      .replaceAll("team-store", "store"),
    "toolmask.toml": `# Ours
[targets.staging]
suffix = "-notes"
account_id = "test-account"
vars = { TEAM = "green" }

# Live
[targets.production]
suffix = ""
`,
  });
  const local = await sha256(await newKey(root));
  const staging = await sha256(await newKey(root, "--target", "staging"));
  const production = await sha256(await newKey(root, "--target", "production"));
  const config = read(root, "wrangler.toml");

  const refused = await toolmask(root, ["deploy", "--target", "production"], env);
  expect(refused.stderr).toMatch(/lacks secret STORE_TOKEN.\n  fix: .*targets.production\.json/);
  expect({ code: refused.code, changes }).toEqual({ code: 1, changes: [] });

  const elsewhere = { ...env, CLOUDFLARE_ACCOUNT_ID: "other", WRANGLER_CI_OVERRIDE_NAME: "other" };
  const { code, stderr } = await toolmask(root, ["deploy", "--target", "staging"], elsewhere);
  expect({ code, changes }, stderr).toEqual({
    code: 0,
    changes: ["create database", "upload store-notes", "migrate", "upload team-notes"],
  });
  const upload = uploads["team-notes"];
  for (const own of [staging, '"service":"store-notes"', '"green"']) expect(upload).toContain(own);
  for (const other of [local, production, '"blue"']) expect(upload).not.toContain(other);
  expect(previews).toEqual({ "store-notes": false, "team-notes": false });
  expect(logs()).toEqual(["true", "true"]);
  expect(read(root, "wrangler.toml")).toBe(config);
  expect(copiesIn(root)).toEqual([]);
  expect(read(root, "toolmask.toml")).toContain("# Live\n[targets.production]");
}, 180_000);

test.each([
  [[], 1],
  [["TOOLMASK_STATE_KEY"], 0],
])("the host of conversations with the secrets %j gets %i new keys", async (secrets, count) => {
  const { env, uploads } = await mockCloudflare({ secrets, database: false });
  const root = tempProject({
    "wrangler.toml": `compatibility_date = "2026-12-01"
[env.host]\nname = "team-notes"\nmain = "host.ts"
migrations = [{ tag = "v1", new_sqlite_classes = ["ConversationObject"] }]`,
    "host.ts":
      'export { ConversationObject } from "toolmask/state";\nexport default { fetch() {} };',
  });
  const { code, stdout, stderr } = await toolmask(root, ["deploy"], env);
  expect(code, stderr).toBe(0);
  const secret = /"name":"TOOLMASK_STATE_KEY","type":"secret_text","text":"([\w-]{43})"/g;
  const keys = [...uploads["team-notes"]!.matchAll(secret)].map(([, key]) => key!);
  expect(keys).toHaveLength(count);
  expect(keys.filter((key) => (stdout + stderr).includes(key))).toEqual([]);
});
