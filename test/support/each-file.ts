import { afterAll, vi } from "vitest";

// The next file runs in the same process.
afterAll(() => {
  vi.useRealTimers();
  vi.restoreAllMocks();
  vi.unstubAllEnvs();
  vi.unstubAllGlobals();
  vi.resetConfig();
});

// The AI SDK would warn of each made-up model's name.
Object.assign(globalThis, { AI_SDK_LOG_WARNINGS: false });
