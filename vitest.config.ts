import { defineConfig } from "vitest/config";

// Most tests boot workerd or start a process, which takes seconds on a busy machine.
const patience = { testTimeout: 60_000, hookTimeout: 120_000 };

// "toolmask" is the source, and not what was last built: in tests, and in the processes they start.
const ssr = { resolve: { conditions: ["toolmask-source", "node"] } };
process.env.NODE_OPTIONS = `${process.env.NODE_OPTIONS ?? ""} --conditions=toolmask-source`;

export default defineConfig({
  test: {
    projects: [
      {
        ssr,
        test: {
          ...patience,
          name: "offline",
          include: ["test/**/*.test.ts"],
          exclude: ["test/real/**", "**/node_modules/**"],
        },
      },
      { ssr, test: { ...patience, name: "real", include: ["test/real/**/*.test.ts"] } },
    ],
  },
});
