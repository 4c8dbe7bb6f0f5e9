import { globSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { expect, onTestFinished, test, vi } from "vitest";
import { mockCloudflare } from "./cloudflare.ts";
import { write } from "../../cli/project.ts";
import { entry, gatewayProject, spec, toolset } from "../../cli/registry/support.ts";

vi.setConfig({ testTimeout: 300_000 });

test("a deployment to a target keeps all that a live or pending toolset pins, at any depth", async () => {
  const { root, ok, run } = gatewayProject({
    "toolmask.toml": '[targets.production]\nsuffix = ""',
    "gate.ts": entry('note("1.0.0"), note("2.0.0"), note("3.0.0")'),
    "registry/specs/deep@1.0.0.json": spec(["title"], "title@1.0.0"),
    "registry/specs/note@9.0.0.json": spec(["title"]),
    "registry/agents/support.json": toolset("deep@1.0.0"),
    "registry/agents/next.json": toolset("note@2.0.0"),
  });
  await ok("registry publish");
  await ok("registry approve support 1");
  // The local registry's own database stands in for the deployed one.
  const file = globSync(".wrangler/state/v3/d1/*/*.sqlite", { cwd: root }).find(
    (path) => !path.includes("metadata"),
  );
  const db = new DatabaseSync(join(root, file!));
  onTestFinished(() => db.close());
  const query = (sql: string) => db.prepare(sql).all();
  const { env, changes } = await mockCloudflare({ secrets: [], database: true, query });

  write(root, { "gate.ts": entry('note("1.0.0", "Reworded."), note("9.0.0")') });
  const { code, stderr } = await run("deploy --target production", env);
  expect(stderr).toContain(
    "changes note@1.0.0 (tool.description), which is pinned by support (revision 1, live)",
  );
  expect(stderr).toContain("removes note@2.0.0, which is pinned by next (revision 1, pending)");
  expect(stderr).toContain("has note@9.0.0, which is a spec");
  expect({ code, changes }).toEqual({ code: 1, changes: [] });

  write(root, { "gate.ts": entry('note("1.0.0"), note("2.0.0"), note("4.0.0")') });
  await ok("deploy --target production", env);
  expect(changes).toEqual(["upload gate"]);
});

test.each([
  ["cannot be read", true, "D1 is overloaded", 1, []],
  ["has no tables yet", true, "no such table: revisions: SQLITE_ERROR", 0, ["upload gate"]],
  ["has no database yet", false, "never asked", 0, ["create database", "upload gate"]],
])("when the registry %s", async (_, database, message, code, changes) => {
  const query = () => {
    throw new Error(message);
  };
  const cloudflare = await mockCloudflare({ secrets: [], database, query });
  const result = await gatewayProject().run("deploy", cloudflare.env);
  expect({ code: result.code, changes: cloudflare.changes }, result.stderr).toEqual({
    code,
    changes,
  });
  expect(result.stderr.includes("D1 is overloaded")).toBe(code === 1);
});
