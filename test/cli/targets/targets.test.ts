import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { sha256 } from "../../../shared/util/sha256.ts";
import { tempProject, toolmask } from "../project.ts";
import { edited, sample } from "../sample.ts";

const two = `# Ours
[targets.staging]
vars = { TEAM = "green" }

# Live
[targets.production]
suffix = ""
`;
const project = (files = {}) => tempProject({ ...sample, "toolmask.toml": two, ...files });
const newKey = async (root: string, ...args: string[]) =>
  sha256((await toolmask(root, ["key", "add", "bot", "notes", ...args])).stdout.trim());

test("does not guess between targets, and takes the only one", async () => {
  const root = project();
  expect(await toolmask(root, ["deploy", "--dry-run"])).toMatchObject({
    code: 1,
    stderr: "error: Choose one of staging, production with --target.\n",
  });
  const misspelt = await toolmask(root, ["deploy", "--dry-run", "--target", "prod"]);
  expect(misspelt.stderr).toContain(
    'No target "prod" in toolmask.toml. It has: staging, production',
  );
  const only = await toolmask(project({ "toolmask.toml": "[targets.qa]" }), [
    "deploy",
    "store",
    "--dry-run",
  ]);
  expect(only).toMatchObject({ code: 0, stdout: expect.stringContaining("env.DB (notes-qa)") });
});

test("revoking without --target fails while a target still has the caller's key", async () => {
  const root = project();
  const hash = await newKey(root, "--target", "production");
  const listed = await toolmask(root, ["key", "list", "--json", "--target", "production"]);
  expect(JSON.parse(listed.stdout)).toMatchObject([{ caller: "bot", id: hash.slice(0, 8) }]);
  expect(await toolmask(root, ["key", "revoke", "bot"])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("bot still has a key in production"),
  });
  expect((await toolmask(root, ["key", "revoke", "bot", "--target", "production"])).code).toBe(0);
  expect(readFileSync(join(root, "toolmask.toml"), "utf8")).not.toContain(hash);
});

const upstream = (options: string) => ({
  "masks/read-note.ts": edited(
    "masks/read-note.ts",
    'baseUrl: "https://store.invalid", binding: binding("STORE")',
    options,
  )["masks/read-note.ts"]!.replace("binding,", "binding, env,"),
});
const storeUrl = (url: string) => ({
  "toolmask.toml": `[targets.staging.workers.notes]\nvars.URL = "${url}"`,
});

test.each([
  [upstream('baseUrl: "http://127.0.0.9:81"'), "calls 127.0.0.9:81 in upstream store"],
  [upstream('baseUrl: env("URL", "http://[::1]:81")'), "calls [::1]:81 in the fallback of URL"],
  [
    { ...upstream('baseUrl: env("URL")'), ...storeUrl("http://localhost:81") },
    "calls localhost:81 in variable URL",
  ],
])("refuses a loopback upstream (%#)", async (files, message) => {
  const result = await toolmask(project(files), ["deploy", "--dry-run", "--target", "staging"]);
  expect(result).toMatchObject({ code: 1, stdout: "", stderr: expect.stringContaining(message) });
});

test("allows a loopback URL that a binding carries or the target replaces", async () => {
  const bound = 'binding: binding("STORE")';
  const others = [`baseUrl: env("BOUND"), ${bound}`, 'baseUrl: env("URL", "http://localhost")'].map(
    (options, at) => `u${at}: http({ name: "u${at}", ${options}, labels: [] }).get("/"),`,
  );
  const mask = upstream(`baseUrl: "http://localhost", ${bound}`)["masks/read-note.ts"];
  const root = project({
    "masks/read-note.ts": mask.replace("uses: {", `uses: { ${others.join(" ")}`),
    "toolmask.toml": `[targets.staging.workers.notes]
vars = { BOUND = "http://localhost", URL = "https://store.invalid" }`,
  });
  const args = ["deploy", "--dry-run", "--target", "staging"];
  const { code, stderr } = await toolmask(root, args);
  expect(code, stderr).toBe(0);
});
