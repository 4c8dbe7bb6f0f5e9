import { defineConfig } from "vitest/config";

// Most tests boot workerd or start a process, which takes seconds on a busy machine.
const patience = { testTimeout: 60_000, hookTimeout: 120_000 };

export default defineConfig({
  test: {
    projects: [
      {
        test: {
          ...patience,
          name: "offline",
          include: ["test/**/*.test.ts"],
          exclude: ["test/real/**", "**/node_modules/**"],
        },
      },
      { test: { ...patience, name: "real", include: ["test/real/**/*.test.ts"] } },
    ],
  },
});
