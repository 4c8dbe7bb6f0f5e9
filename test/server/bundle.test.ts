import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import type { Metafile } from "esbuild";
import { expect, onTestFinished, test } from "vitest";
import { bundle } from "../../cli/project/bundle.ts";
import { findWorker, readProject } from "../../cli/project/config.ts";
import { checkout, startNode } from "../cli/project.ts";

const MAX_GZIP_BYTES = 130_000;

// Anything else, such as the MCP client, SQL, OAuth, telemetry, models or the registry, is a fault.
const ALLOWED = [
  "workers/stock-price.ts",
  "masks/yahoo/",
  "shared/index.ts",
  "shared/mask/",
  "shared/policy/",
  "shared/server/",
  "shared/upstreams/connection.ts",
  "shared/upstreams/status.ts",
  "shared/util/",
  "shared/schema/",
  "shared/upstreams/http/",
  "node_modules/@valibot/to-json-schema/",
  "node_modules/hono/",
  "node_modules/valibot/",
];
const IN_SDK = [
  "@modelcontextprotocol/core",
  "@modelcontextprotocol/server",
  // The SDK imports this interface itself. It has no exporter, and records nothing.
  "@opentelemetry/api",
  "zod",
];

test("wrangler builds stock-price within 130 KB gzipped, from only what it needs", async () => {
  const folder = mkdtempSync(join(tmpdir(), "toolmask-bundle-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const metafile = join(folder, "meta.json");
  const deploy = "node_modules/wrangler/bin/wrangler.js deploy --dry-run --env stock-price";
  const args = [...deploy.split(" "), "--outdir", folder, "--metafile", metafile];
  const { code, stderr } = await startNode(checkout, args, { WRANGLER_SEND_METRICS: "false" })
    .ended;
  expect(code, stderr).toBe(0);

  const { outputs }: Metafile = JSON.parse(readFileSync(metafile, "utf8"));
  const modules = Object.entries(outputs).filter(([path]) => !path.endsWith(".map"));
  expect(modules).toHaveLength(1);
  const sources = Object.entries(modules[0]![1].inputs)
    .filter(([, { bytesInOutput }]) => bytesInOutput > 0)
    .map(([path]) => path);
  expect(sources).toContain("masks/yahoo/stock-price.ts");
  expect(sources.filter((path) => !ALLOWED.some((start) => path.startsWith(start)))).toEqual([]);
  expect(sources).not.toContain("shared/server/sdk/mcp-sdk.js");

  const notices = readFileSync(join(checkout, "shared/server/sdk/LICENSES"), "utf8");
  const packed = [...notices.matchAll(/^# (\S+) \d+\.\d+\.\d+$/gm)].map(([, name]) => name);
  expect(packed.sort()).toEqual(IN_SDK);

  const uploaded = readdirSync(folder).filter((file) => file.endsWith(".js"));
  expect(uploaded.sort()).toEqual(["mcp-sdk.js", "stock-price.js"]);
  const sizes = uploaded.map((file) => gzipSync(readFileSync(join(folder, file))).length);
  expect(sizes[0]! + sizes[1]!).toBeLessThanOrEqual(MAX_GZIP_BYTES);
});

const PARTS = {
  collection: ["shared/compose/collection/", "node_modules/http-link-header/"],
  query: ["shared/compose/query/"],
  lookup: ["shared/compose/lookup.ts"],
  rest: ["shared/rest/"],
  fields: ["shared/compose/fields/"],
  signIn: ["shared/sign-in/"],
  authorizationServer: ["node_modules/@cloudflare/workers-oauth-provider/"],
  cache: ["shared/cache/"],
  connections: ["shared/connections/"],
  formats: ["shared/upstreams/http/formats/", "node_modules/papaparse/", "node_modules/sax/"],
};

test("a Worker with no state carries no taint tracking", async () => {
  const worker = findWorker(readProject(join(checkout, "wrangler.toml")), "finance");
  const { code } = await bundle(checkout, worker, { minify: false });
  expect(code).toContain("// shared/policy/slots.ts");
  expect(code).not.toMatch(/^\/\/ shared\/policy\/(taint|taint-prompts|forecast|confirm)\.ts$/m);
});

test.each([
  ["finance", []],
  ["refunds", []],
  ["storefront", ["collection", "query", "signIn"]],
  ["sign-in", ["signIn", "authorizationServer"]],
  ["shop-explore", ["query"]],
  // narrow() takes `show` as data, so it brings the fields with it.
  ["spec-reviewer", ["rest", "fields"]],
  ["customers", ["collection", "query"]],
  ["gitea", ["collection", "query", "lookup", "rest", "fields"]],
])("of the optional parts, %s carries only %j", async (name, expected) => {
  const worker = findWorker(readProject(join(checkout, "wrangler.toml")), name);
  const { code } = await bundle(checkout, worker, { minify: false });
  // esbuild heads the code that it keeps of each file with that file's path.
  const kept = code.match(/^\/\/ \S+$/gm)!;
  const carried = Object.entries(PARTS).filter(([, paths]) =>
    kept.some((line) => paths.some((path) => line.includes(path))),
  );
  expect(carried.map(([part]) => part)).toEqual(expected);
});
