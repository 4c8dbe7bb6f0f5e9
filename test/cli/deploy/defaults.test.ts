import { join } from "node:path";
import { expect, test } from "vitest";
import { readProject } from "../../../cli/project/config.ts";
import { projectFiles } from "../../../cli/scaffold/project-files.ts";
import { checkout, tempProject, toolmask } from "../project.ts";
import { sample } from "../sample.ts";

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
