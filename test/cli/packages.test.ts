import { createRequire } from "node:module";
import { join } from "node:path";
import { afterEach, expect, test, vi } from "vitest";
import { explain } from "../../cli/explain.ts";
import { tempProject } from "./project.ts";

afterEach(() => vi.unstubAllEnvs());

/** Node's own error for an import of a package that the folder lacks. */
function importError(name: string): unknown {
  const root = tempProject({ "main.mjs": `import ${JSON.stringify(name)};` });
  try {
    return createRequire(join(root, "package.json"))("./main.mjs");
  } catch (error) {
    return error;
  }
}

test.each([
  ["npm/11.0.0", "oxfmt", "npm install oxfmt"],
  ["npm/11.0.0", "wrangler", "npm install wrangler@4"],
  ["pnpm/12.0.0", "ai", "pnpm add ai@7"],
])("under %s, a missing %s comes with its command", (agent, name, command) => {
  vi.stubEnv("npm_config_user_agent", agent);
  expect(explain(importError(name))).toBe(`The package ${name} is not installed. Run: ${command}`);
});

test("a missing package of the user's own keeps Node's words", () => {
  expect(explain(importError("ai-helpers"))).toContain("Cannot find package 'ai-helpers'");
});
