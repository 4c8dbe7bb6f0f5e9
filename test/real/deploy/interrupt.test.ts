import { globSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { startToolmask, tempProject } from "../../cli/project.ts";
import { mockCloudflare } from "./cloudflare.ts";

const files = {
  "wrangler.toml": `compatibility_date = "2026-12-01"
build.command = "node hold.cjs"
[env.host]\nname = "team-notes"\nmain = "host.ts"
migrations = [{ tag = "v1", new_sqlite_classes = ["ConversationObject"] }]`,
  "host.ts": 'export { ConversationObject } from "toolmask/state";\nexport default { fetch() {} };',
  "hold.cjs": `if (process.env.WRANGLER_COMMAND === "deploy") {
  console.log("holding");
  setTimeout(() => {}, 60000);
}`,
};

test.each([
  ["SIGINT", 130],
  ["SIGTERM", 143],
] as const)("%s ends a deployment, and leaves no key or copy behind", async (signal, code) => {
  const { env, changes } = await mockCloudflare({ secrets: [], database: false });
  const root = tempProject(files);
  const TMPDIR = join(root, "tmp");
  mkdirSync(TMPDIR);
  const left = () => globSync([".wrangler.*.json", "tmp/toolmask-*/*"], { cwd: root });
  const deploy = startToolmask(root, ["deploy"], { ...env, TMPDIR });
  await deploy.until(/holding/);
  expect(left()).toHaveLength(2);
  // Wrangler shares the output streams, so they close only once it has ended too.
  expect(await deploy.stop(signal)).toMatchObject({ code });
  expect(left()).toEqual([]);
  expect(changes).toEqual([]);
});
