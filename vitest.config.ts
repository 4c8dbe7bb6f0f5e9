import { availableParallelism } from "node:os";
import { join } from "node:path";
import { defineConfig } from "vitest/config";
import { BaseSequencer } from "vitest/node";
import type { TestSpecification } from "vitest/node";

// "toolmask" is the source, and not what was last built: in tests, and in the processes they start.
process.env.NODE_OPTIONS = `${process.env.NODE_OPTIONS ?? ""} --conditions=toolmask-source`;
// Each of those processes would otherwise compile wrangler and strip the source's types anew.
process.env.NODE_COMPILE_CACHE = join(import.meta.dirname, "node_modules/.cache/node");

const common = {
  // Most tests boot workerd or start a process, which takes seconds on a busy machine.
  testTimeout: 120_000,
  hookTimeout: 120_000,
  expect: { poll: { timeout: 5000 } },
  // Files share a process and its modules, so a test must not use vi.mock().
  isolate: false,
  globalSetup: ["test/support/each-run.ts"],
  setupFiles: ["test/support/each-file.ts"],
};

const LONG = /\/(new-project|memory|workbench|soak|checkout|spec-reviewer|dev|suite)\.test\.ts$/;

/** On a first run, vitest goes by size. A short file that takes long would then end on one core. */
class LongFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]): Promise<TestSpecification[]> {
    const rank = ({ moduleId }: TestSpecification): number => (LONG.test(moduleId) ? 0 : 1);
    return (await super.sort(files)).toSorted((a, b) => rank(a) - rank(b));
  }
}

export default defineConfig({
  test: {
    // While one test waits for a timer or a process, another can use its core.
    maxWorkers: Math.min(2 * availableParallelism(), 8),
    sequence: { sequencer: LongFirst },
    reporters: ["dot"],
    silent: "passed-only",
    projects: [
      {
        test: {
          ...common,
          name: "offline",
          // Node loads the modules itself, from its cache.
          experimental: { viteModuleRunner: false, nodeLoader: false },
          include: ["test/**/*.test.ts"],
          exclude: ["test/real/**", "**/node_modules/**"],
        },
      },
      {
        // These go through Vite, since some have `using`, which Node 22 cannot parse.
        ssr: { resolve: { conditions: ["toolmask-source", "node"] } },
        test: { ...common, name: "real", include: ["test/real/**/*.test.ts"] },
      },
    ],
  },
});
