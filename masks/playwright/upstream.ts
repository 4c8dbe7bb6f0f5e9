import { bearer, env, fail, secret, systemArg } from "toolmask";
import { mcp, resultText } from "toolmask/mcp";
import * as v from "valibot";
import lock from "./playwright.lock.ts";

export const app = systemArg({ env: "APP_URL", schema: v.pipe(v.string(), v.url()) });

export const playwright = mcp({
  name: "playwright",
  url: env("PLAYWRIGHT_URL"),
  auth: bearer(secret("PLAYWRIGHT_KEY")),
  lock,
  // Not "egress" only while the browser reaches one app, which only insiders can read.
  labels: ["private", "untrusted"],
  stdio: {
    command: "node",
    args: ["bin/node.js", "masks/playwright/launch.ts"],
    env: {
      APP_URL: env("APP_URL"),
      REVIEW_DIR: env("REVIEW_DIR", ".toolmask/review"),
      CHROMIUM_PATH: env("CHROMIUM_PATH", ""),
    },
  },
  tools: {
    // Playwright calls it read-only, yet it saves a file.
    browser_take_screenshot: { effect: "write", destructive: false },
  },
  setup: {
    env: { token: secret("APP_TOKEN") },
    system: { app },
    async run({ call, env: { token }, system }) {
      await call.browser_navigate({ url: new URL("/login", system.app).href });
      await call.browser_type({ target: "input[type=password]", text: token, submit: true });
      const page = resultText(await call.browser_snapshot({ depth: 1 }));
      if (/^- Page URL: \S+\/login\b/m.test(page)) fail("The app did not accept APP_TOKEN.");
    },
  },
});
