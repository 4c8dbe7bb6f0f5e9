import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { checkout, tempProject, toolmask } from "../project.ts";

const read = (root: string, path: string) => readFileSync(join(root, path), "utf8");

test("an empty folder gets a Worker that answers offline, and a second run changes nothing", async () => {
  const root = tempProject({});
  expect(await toolmask(root, ["init"])).toMatchObject({ code: 0, stderr: "" });
  const call = await toolmask(root, [
    "call",
    "order-status",
    "order_status",
    '{"order_id":"1001"}',
  ]);
  expect(call.stdout, call.stderr).toBe('{"status":"shipped","total":42.5}\n');
  expect(JSON.parse(read(root, "package.json"))).toMatchObject({
    type: "module",
    dependencies: { toolmask: `file:${checkout}` },
  });
  expect(read(root, ".npmrc")).toBe("install-links=true\n");
  expect((await toolmask(root, ["init"])).stdout).not.toContain("wrote");
});

test("in a workspace, base_dir leads to the hoisted package", async () => {
  const manifest = JSON.stringify({ dependencies: { toolmask: "file:../toolmask.tgz" } });
  const root = join(tempProject({ "app/package.json": manifest }), "app");
  await toolmask(root, ["init"]);
  const { code, stdout, stderr } = await toolmask(root, ["deploy", "--dry-run"]);
  expect(code, stderr).toBe(0);
  expect(stdout).toContain("mcp-sdk.js");
  expect(stderr).not.toContain("base_dir");
});

test.each([
  ["npm", {}, "../../node_modules"],
  ["pnpm", { "pnpm-workspace.yaml": "packages: [apps/*]" }, "node_modules"],
])(
  "a new member of a workspace of %s names the folder that it will get",
  async (_, files, home) => {
    const top = tempProject({ "package.json": '{ "workspaces": ["./apps/*"] }', ...files });
    await toolmask(top, ["init", "apps/tools"]);
    expect(read(top, "apps/tools/wrangler.toml")).toContain(`"${home}/toolmask/shared/server/sdk"`);
    expect(read(top, "apps/tools/test/check.test.ts")).toContain(`"${home}/toolmask/bin/`);
  },
);

test("an existing project, saved on Windows, keeps all that it has", async () => {
  const manifest = {
    name: "app",
    scripts: { test: "jest" },
    devDependencies: { toolmask: "git+https://example.com/toolmask.git", typescript: "5.9.0" },
  };
  const files = {
    "package.json": `\uFEFF${JSON.stringify(manifest, null, "\t").replaceAll("\n", "\r\n")}`,
    "wrangler.toml":
      '\uFEFF# Ours\r\nname = "app"\r\ncompatibility_date = "2026-12-01"\r\nroute = "example.com/*"',
    ".gitignore": "build/\r\nnode_modules/",
    "tsconfig.json": "{}",
  };
  const root = tempProject(files);
  const { stdout, stderr } = await toolmask(root, ["init"]);
  expect(stdout, stderr).toContain("allowImportingTsExtensions");
  expect(read(root, "tsconfig.json")).toBe("{}");
  expect(read(root, ".gitignore")).toMatch(
    /^build\/\r\nnode_modules\/\r\n\.toolmask\/\r\n[^]*\.dev\.vars/,
  );
  expect(read(root, "wrangler.toml")).toBe(
    `${files["wrangler.toml"]}\r\n\r\n[env.order-status]\r\nname = "order-status"\r\nmain = "workers/order-status.ts"\r\ndurable_objects = { bindings = [{ name = "USAGE", class_name = "UsageObject" }] }\r\nmigrations = [{ tag = "v1", new_sqlite_classes = ["UsageObject"] }]\r\nroutes = []\r\n`,
  );
  expect(read(root, "package.json")).toMatch(/^\{\r\n\t"name"/);
  const after = JSON.parse(read(root, "package.json"));
  expect(after).toMatchObject(manifest);
  expect([after.type, Object.keys(after.dependencies)]).toEqual([undefined, ["valibot"]]);
  expect((await toolmask(root, ["list"])).stdout).toContain("order_status");
});

test.each([
  [{}, ["--from", "^0.1.0"], "neither a URL nor a path"],
  [{ "package.json": "{,}" }, [], "package.json is not valid JSON"],
  [{ "package.json": "[]" }, [], "one object"],
])("bad input stops it before it writes (%#)", async (files, args, message) => {
  const root = tempProject(files);
  const { code, stderr } = await toolmask(root, ["init", ...args]);
  expect([code, stderr]).toEqual([1, expect.stringContaining(message)]);
  expect(existsSync(join(root, ".gitignore"))).toBe(false);
});
