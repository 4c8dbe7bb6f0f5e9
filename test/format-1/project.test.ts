// A user's project from toolmask 0.1.0, which must run unedited. It is packed so that no formatter
// or rename reaches it, and so that a clone with no history has it. It was made with:
// git archive c09a534 masks workers examples/shop wrangler.toml test/masks/__snapshots__
import { execFileSync, spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, onTestFinished, test } from "vitest";
import { readProject } from "../../cli/project/config.ts";
import { CLIENTS, connect, HOST_KEYS } from "../support/clients.ts";
import { startWorkers } from "../support/workers.ts";
import type { Workers } from "../support/workers.ts";

const root = join(import.meta.dirname, "../..");
const WITHOUT_TOOLS = ["shop-api", "conversations", "gateway"];

let cwd: string;
let workers: Workers;

beforeAll(() => {
  // Inside the checkout, "toolmask" is today's source.
  mkdirSync(join(root, ".toolmask"), { recursive: true });
  cwd = mkdtempSync(join(root, ".toolmask/format-1-"));
  execFileSync("tar", ["-xzf", join(import.meta.dirname, "fixture/project.tar.gz")], { cwd });
  symlinkSync(join(root, "shared"), join(cwd, "shared"), "junction");
  return () => rmSync(cwd, { recursive: true });
});

beforeAll(async () => {
  const vars = { TOOLMASK_API_KEYS: JSON.stringify(HOST_KEYS) };
  workers = await startWorkers({ config: join(cwd, "wrangler.toml"), vars });
  return () => workers.close();
});

async function open(worker: string, version?: string, conversation = crypto.randomUUID()) {
  const headers = { "x-tenant-id": "acme", "x-conversation-id": conversation };
  const client = await connect(workers.url(worker), version, headers);
  onTestFinished(() => client.close());
  return client;
}

test("its masks, Workers and lock files compile", () => {
  const config = { extends: "../../tsconfig.json", include: ["masks", "workers"] };
  writeFileSync(join(cwd, "tsconfig.json"), JSON.stringify(config));
  const tsc = join(root, "node_modules/typescript/bin/tsc");
  const { stdout, status } = spawnSync(process.execPath, [tsc, "--pretty", "false"], { cwd });
  expect([String(stdout), status]).toEqual(["", 0]);
});

test("each Worker lists the tools that it listed then", async () => {
  const names = readProject(join(cwd, "wrangler.toml")).workers.map(({ name }) => name);
  const serving = names.filter((name) => !WITHOUT_TOOLS.includes(name));
  expect(serving).toHaveLength(18);
  for (const name of serving) {
    const then = readFileSync(join(cwd, `test/masks/__snapshots__/${name}.snap`), "utf8");
    // A later release may add hints for clients in `_meta`, which the model does not see.
    const tools = (await open(name)).tools.map(({ _meta, ...tool }: any) => tool);
    expect.soft(tools, name).toEqual(JSON.parse(then));
  }
});

test.for(CLIENTS)("a mask over HTTP answers the %s client", async (version) => {
  const { call } = await open("order-status", version);
  const { data } = await call("order_status", { order_id: "1001" });
  expect(data).toMatchObject({ carrier: "UPS", tracking_number: "ACME-TRACK-1001" });
});

test("a mask over D1 changes its row", async () => {
  const { call } = await open("shop-ops");
  const change = { customer_id: "c1", plan: "annual" };
  expect((await call("update_payment_plan", change)).data).toEqual(change);
});

test("three Workers share one conversation's taint", async () => {
  const conversation = crypto.randomUUID();
  const call = async (worker: string, tool: string, args = {}) =>
    (await open(worker, "2.x", conversation)).call(tool, args);
  expect((await call("inbox", "read_inbox")).isError).toBeFalsy();
  expect((await call("customers", "list_customers")).isError).toBeFalsy();
  const refused = await call("blog", "publish_post", { text: "Some news." });
  expect(refused.isError).toBe(true);
  expect(refused.text).toContain("private data (from list_customers)");
});
