import { spawnSync } from "node:child_process";
import { cpSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";

const root = join(import.meta.dirname, "..");

/** Each file, and what it imports. */
const WRONG = {
  "shared/util/up.ts": "../schema/fine.ts",
  "shared/mask/up.ts": "../policy/fine.ts",
  "shared/mask/web.ts": "hono",
  "shared/upstreams/http/up.ts": "../../compose/fine.ts",
  "shared/server/up.ts": "../registry/fine.ts",
  "shared/registry/up.ts": "../../workbench/fine.ts",
  "cli/deep.ts": "../shared/util/fine.ts",
  "masks/deep.ts": "../shared/index.ts",
  "shared/state/one.ts": "./two.ts",
  "shared/state/two.ts": "./one.ts",
};
const RIGHT = {
  "shared/compose/down.ts": "../mask/fine.ts",
  "cli/entry.ts": "../shared/tooling.ts",
};

test("the linter refuses an import against the layers, and a cycle even of types", () => {
  const folder = mkdtempSync(join(tmpdir(), "toolmask-layers-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  cpSync(join(root, ".oxlintrc.json"), join(folder, ".oxlintrc.json"));
  for (const [file, from] of Object.entries({ ...WRONG, ...RIGHT })) {
    mkdirSync(dirname(join(folder, file)), { recursive: true });
    const code = `import type { A as B } from "${from}";\nexport type A = { b: B };\n`;
    writeFileSync(join(folder, file), code);
  }
  const oxlint = join(root, "node_modules/oxlint/bin/oxlint");
  const { stdout } = spawnSync(process.execPath, [oxlint, "--format", "json"], { cwd: folder });
  const refused = JSON.parse(String(stdout)).diagnostics.map(({ filename }: any) => filename);
  expect(refused.sort()).toEqual(Object.keys(WRONG).sort());
});
