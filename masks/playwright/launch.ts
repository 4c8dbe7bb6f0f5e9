// Runs in Node, once per conversation: Playwright MCP on stdio, with a browser held to one origin.
import { existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { pathToFileURL } from "node:url";

const { APP_URL = "", REVIEW_DIR = ".", CHROMIUM_PATH, PATH = "" } = process.env;
const app = URL.parse(APP_URL);
if (!app || !/^https?:$/.test(app.protocol)) stop("APP_URL must start with http:// or https://.");
const address = `${app.hostname}:${app.port || (app.protocol === "https:" ? 443 : 80)}`;

const executablePath =
  CHROMIUM_PATH ||
  ["chromium", "chromium-browser", "google-chrome"]
    .flatMap((name) => PATH.split(delimiter).map((folder) => join(folder, name)))
    .find((path) => existsSync(path));

const scratch = mkdtempSync(join(tmpdir(), "toolmask-playwright-"));
process.on("exit", () => rmSync(scratch, { recursive: true, force: true }));

const config = {
  browser: {
    browserName: "chromium",
    isolated: true,
    launchOptions: {
      // Without one, Playwright looks for an installed Chrome, and says so if there is none.
      ...(executablePath ? { executablePath } : { channel: "chrome" }),
      headless: true,
      // Chromium's sandbox does not start as root.
      chromiumSandbox: process.getuid?.() !== 0,
      args: [
        // `allowedOrigins` misses redirects and WebSockets. Here no other address resolves.
        `--host-resolver-rules=MAP ${address} ${address}, MAP * ~NOTFOUND`,
        "--no-proxy-server",
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-quic",
        "--disable-sync",
      ],
    },
    contextOptions: { serviceWorkers: "block", acceptDownloads: false },
  },
  network: { allowedOrigins: [app.origin] },
  webmcp: false,
  // The code would repeat whatever was typed, and an action's snapshot is only a link to a file.
  codegen: "none",
  snapshot: { mode: "none" },
  // A browser that Playwright closed by itself would come back logged out.
  timeouts: { idle: 0 },
  ignoreRoots: true,
  outputDir: scratch,
};
const configPath = join(scratch, "config.json");
writeFileSync(configPath, JSON.stringify(config));

const server = dirname(createRequire(import.meta.url).resolve("@playwright/mcp/package.json"));
// Playwright reads and writes files only under its working folder, so that is not the project.
for (const folder of ["evidence", "uploads"])
  mkdirSync(join(REVIEW_DIR, folder), { recursive: true });
process.chdir(REVIEW_DIR);
process.argv.splice(2, Infinity, "--config", configPath);
await import(pathToFileURL(join(server, "cli.js")).href);

function stop(problem: string): never {
  console.error(problem);
  process.exit(1);
}
