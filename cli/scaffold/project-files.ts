import type { Files } from "./files.ts";

export const IGNORED = ["node_modules/", ".toolmask/", ".wrangler/", ".dev.vars*", ".env*"];

export const SDK_FOLDER = "shared/server/sdk";

/** `installed` is the folder of the toolmask package, from the project's. A JSON `config` exists already. */
export const projectFiles = (installed: string, config = "wrangler.toml"): Files => ({
  [config]: `# Each [env.<worker>] is one Worker with its own URL. Environments inherit no vars or bindings.
compatibility_date = "2026-12-01"
minify = true
keep_names = false
# An old version's URL would still take a key that has been revoked.
preview_urls = false
# Keeps the audit records, and the details of errors.
observability = { enabled = true }
# Uploads the MCP SDK as a module of its own, which a cold start then need not read.
find_additional_modules = true
base_dir = ${JSON.stringify(`${installed}/${SDK_FOLDER}`)}
rules = [{ type = "ESModule", globs = ["*mcp-sdk.js"], fallthrough = true }]
`,
  "tsconfig.json": `{
  "compilerOptions": {
    "strict": true,
    "target": "es2024",
    "module": "preserve",
    "types": ["node"],
    "allowImportingTsExtensions": true,
    "erasableSyntaxOnly": true,
    "verbatimModuleSyntax": true,
    "skipLibCheck": true,
    "noEmit": true
  },
  "include": ["masks", "workers", "test"]
}
`,
  ".oxlintrc.json": `{
  "overrides": [
    {
      "files": ["masks/**"],
      "env": { "worker": true, "builtin": true },
      "rules": {
        "no-restricted-globals": [
          "error",
          {
            "globals": [{ "name": "fetch", "message": "Use http(), and list the call in \`uses\`." }],
            "checkGlobalObject": true
          }
        ]
      }
    }
  ]
}
`,
  "test/check.test.ts": `import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";

test("toolmask check finds nothing", { timeout: 60_000 }, () => {
  const command = [${JSON.stringify(`${installed}/bin/toolmask.js`)}, "check"];
  const { status, stdout, stderr } = spawnSync(process.execPath, command, { encoding: "utf8" });
  expect(status, stdout + stderr).toBe(0);
});
`,
});
