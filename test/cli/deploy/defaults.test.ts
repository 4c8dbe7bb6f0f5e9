import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readProject } from "../../../cli/project/config.ts";
import { projectFiles } from "../../../cli/scaffold/project-files.ts";
import { mockCloudflare } from "./cloudflare.ts";
import { checkout, tempProject, toolmask } from "../project.ts";
import { edited, sample } from "../sample.ts";

async function deployed(files: Record<string, string>) {
  const cloudflare = await mockCloudflare({ secrets: ["STORE_TOKEN"], database: true });
  const root = tempProject({ ...sample, ...files });
  const { code, stderr } = await toolmask(root, ["deploy"], cloudflare.env);
  expect(code, stderr).toBe(0);
  const logs = Object.values(cloudflare.uploads).map(
    (upload) => /"observability":\{"enabled":(\w+)/.exec(upload)?.[1],
  );
  return { root, stderr, logs, previews: cloudflare.previews };
}

test.each<Record<string, string>>([{}, { "toolmask.toml": '[targets.live]\nsuffix = ""' }])(
  "a project that sets neither gets no version URLs, and keeps its logs (%#)",
  async (files) => {
    const { root, logs, previews } = await deployed(files);
    expect(previews).toEqual({ "team-store": false, "team-notes": false });
    expect(logs).toEqual(["true", "true"]);
    expect(readFileSync(join(root, "wrangler.toml"), "utf8")).toBe(sample["wrangler.toml"]);
    expect(readdirSync(root).filter((file) => file.endsWith(".json"))).toEqual([]);
  },
);

test("what a Worker states is kept, with a warning of what it costs", async () => {
  const stated = "[env.notes]\npreview_urls = true\nobservability.enabled = false";
  const { logs, previews, stderr } = await deployed(edited("wrangler.toml", "[env.notes]", stated));
  expect(previews).toEqual({ "team-store": false, "team-notes": true });
  expect(logs).toEqual(["true", "false"]);
  expect(stderr).toMatch(/warning \[wrangler] notes: It sets preview_urls = true.*revoked/);
});

test("a new project and this one have both settings for plain wrangler", () => {
  const toml = `${projectFiles(".")["wrangler.toml"]}[env.a]\nname = "a"\nmain = "a.ts"`;
  for (const root of [tempProject({ "wrangler.toml": toml }), checkout]) {
    for (const { config } of readProject(join(root, "wrangler.toml")).workers) {
      expect(config).toMatchObject({ preview_urls: false, observability: { enabled: true } });
    }
  }
});

test("revoking a key turns version URLs off for plain wrangler too", async () => {
  const keys = `TOOLMASK_API_KEYS = [{ caller = "bot", sha256 = "${"a".repeat(64)}" }]`;
  const toml = `\ufeff${sample["wrangler.toml"].replace("TEAM =", `${keys}\nTEAM =`)}`;
  const root = tempProject({ "wrangler.toml": toml });
  expect((await toolmask(root, ["key", "revoke", "bot"])).code).toBe(0);
  const { workers } = readProject(join(root, "wrangler.toml"));
  expect(workers.map(({ config }) => config.preview_urls)).toEqual([false, false]);
});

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
